"""The look-up files of a run, and a CSLS search over them that needs only NumPy."""

from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mlm_clwe.embeddings import Embeddings
from mlm_clwe.io.arrays import write_array
from mlm_clwe.io.entries import without_punctuation
from mlm_clwe.io.files import atomic_write, read_json, reading_stored, write_json
from mlm_clwe.retrieval.scaling import NEIGHBOURS, to_csls
from mlm_clwe.retrieval.threads import blas_threads, by_rows
from mlm_clwe.run.unseen_words import SpellingIndex
from mlm_clwe.text.likeness import likeness
from mlm_clwe.text.policy import TextPolicy

BLOCK_SCORES = 40_000_000  # cosines held at a time
_GROUP = 16  # columns
_STORED_NAMES = ("lengths", "penalties", "suitors", "suitor_scores", "reference")


class Language:
    """One language's vectors and text policy."""

    def __init__(self, embeddings: Embeddings) -> None:
        self.embeddings, self.policy = embeddings, embeddings.text_policy

    def save(self, folder: Path) -> None:
        name, words = self.embeddings.language, list(self.embeddings.words)
        write_json(folder / f"{name}.json", {"policy": self.policy.to_dict(), "words": words})
        write_array(folder / f"{name}.npy", self.embeddings.matrix)

    @classmethod
    def load(cls, folder: Path, name: str) -> "Language":
        with reading_stored(folder / f"{name}.npy"):
            # Copy-on-write, so that a caller may edit the vectors and never the file.
            matrix = np.load(folder / f"{name}.npy", mmap_mode="c")
        with reading_stored(folder / f"{name}.json"):
            stored = read_json(folder / f"{name}.json")
            policy = TextPolicy.from_dict(stored["policy"])
            return cls(Embeddings(name, stored["words"], matrix, policy))

    @cached_property
    def _spelling(self) -> SpellingIndex:
        return SpellingIndex(self.embeddings)

    def spell(self, word: str) -> str:
        """The form in which the vocabulary would hold a user's word."""
        if word in self.embeddings:
            return word
        spelt = self.policy.normalise(word).strip()
        bare = without_punctuation(spelt, self.policy.letters)
        return bare if spelt not in self.embeddings and bare in self.embeddings else spelt

    def cut(self, spelt: str) -> list[str]:
        """The words of a query, cut as the corpus was. Punctuation counts only on its own."""
        if spelt in self.embeddings:
            return [spelt]
        tokens = self.policy.split(spelt)
        return [token for token in tokens if any(map(str.isalnum, token))] or tokens or [spelt]

    def vector(self, word: str) -> np.ndarray:
        word = self.spell(word)
        if word in self.embeddings:
            return self.embeddings[word].copy()
        return self._spelling.vector(word)

    def strangeness(self, word: str) -> float:
        """How unlike a spelt word is to those that give it its vector, from 0 to 1."""
        if word in self.embeddings:
            return 0.0
        rows, weights = self._spelling.nearest(word)
        return 1 - float(weights @ [likeness(word, self.embeddings.words[row]) for row in rows])


class Neighbourhoods(NamedTuple):
    """What a search must know of each target word, as seen from one source language."""

    lengths: np.ndarray  # of the vectors; 1 for a zero vector
    penalties: np.ndarray  # CSLS: the mean cosine with the nearest source words
    reverse_neighbours: np.ndarray  # the source word that it would choose in return
    reverse_scores: np.ndarray  # [words, 2]: CSLS with its first and second choice
    reference: np.ndarray  # scalar: a source word's penalty is taken among this many targets

    def save(self, folder: Path, source: str, target: str) -> None:
        arrays: dict[str, Any] = dict(zip(_STORED_NAMES, self, strict=True))
        with atomic_write(folder / f"{source}.{target}.npz", "wb") as file:
            np.savez(file, **arrays)

    @classmethod
    def load(cls, folder: Path, source: str, target: str) -> "Neighbourhoods":
        path = folder / f"{source}.{target}.npz"
        with reading_stored(path), np.load(path) as arrays:
            return cls(*(arrays[name] for name in _STORED_NAMES))


class Candidates(NamedTuple):
    """Each array is [queries, candidates], best first."""

    rows: np.ndarray
    cosines: np.ndarray
    scores: np.ndarray  # CSLS; minus infinity for a zero vector
    lead: np.ndarray  # over the best other target word
    return_lead: np.ndarray  # over the candidate's best other source word

    def first(self, count: int) -> "Candidates":
        return Candidates(*(array[:, :count] for array in self))


def _shortlist(costs: np.ndarray, count: int) -> np.ndarray:
    """In order, the columns of the groups with the `count` lowest minima, and those left over.

    They include the cheapest, and a minimum takes a fraction of the time of a partition.
    """
    rows, groups = len(costs), costs.shape[1] // _GROUP
    minima = costs[:, : groups * _GROUP].reshape(rows, _GROUP, groups).min(1)
    members = best_columns(minima, count)[:, :, None] + groups * np.arange(_GROUP)
    rest = np.tile(np.arange(groups * _GROUP, costs.shape[1]), (rows, 1))
    return np.sort(np.hstack([members.reshape(rows, count * _GROUP), rest]))


def best_columns(costs: np.ndarray, count: int) -> np.ndarray:
    """The `count` cheapest columns of each row, or all that there are, the cheapest first."""
    if costs.shape[1] > 4 * count * _GROUP:
        columns = _shortlist(costs, count)
        best = best_columns(np.take_along_axis(costs, columns, 1), count)
        return np.take_along_axis(columns, best, 1)
    columns = np.argpartition(costs, min(count, costs.shape[1]) - 1)[:, :count]
    order = np.lexsort((columns, np.take_along_axis(costs, columns, 1)))
    return np.take_along_axis(columns, order, 1)


def cheapest(costs: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """`best_columns`, and their costs."""
    columns = best_columns(costs, count)
    return columns, np.take_along_axis(costs, columns, 1)


def negative_cosines(queries: np.ndarray, keys: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Of unit `queries`. The keys may be a memory map, so they are not scaled themselves."""
    costs = queries @ keys.T
    costs /= -lengths
    return costs


def reverse_choices(
    near: np.ndarray, cosines: np.ndarray, penalties: np.ndarray, near_penalties: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Among each target word's `near` source words: its first choice, and its two best scores."""
    scores = to_csls(cosines.copy(), penalties, near_penalties)
    best = best_columns(-scores, 2)[:, [0, -1]]
    return np.take_along_axis(near, best, 1)[:, 0], np.take_along_axis(scores, best, 1)


def search(
    queries: np.ndarray, own_rows: np.ndarray, targets: np.ndarray, around: Neighbourhoods, top: int
) -> Candidates:
    """The `top` targets of unit `queries`, whose rows in their own language are `own_rows`."""

    def scan(share: slice) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        costs = negative_cosines(queries[share], targets, around.lengths)
        _, nearest = cheapest(costs[:, : int(around.reference)], NEIGHBOURS)
        costs += around.penalties / 2
        return -nearest.mean(1), *cheapest(costs, max(top, 2))

    shares = by_rows(scan, len(queries), blas_threads())
    own_penalties, rows, costs = map(np.concatenate, zip(*shares, strict=True))
    count, is_usable = rows.shape[1], np.isfinite(costs)

    cosines = np.subtract(around.penalties[rows] / 2, costs, np.zeros_like(costs), where=is_usable)
    scores = to_csls(cosines.copy(), own_penalties, around.penalties[rows])
    rivals = scores[:, [min(1, count - 1)] + [0] * (count - 1)]
    chosen = around.reverse_neighbours[rows] == own_rows[:, None]
    return_rivals = around.reverse_scores[rows, chosen.astype(int)]
    with np.errstate(invalid="ignore"):
        leads = [np.nan_to_num(scores - other).clip(-1, 1) for other in (rivals, return_rivals)]
    return Candidates(rows, cosines, scores, *leads).first(top)
