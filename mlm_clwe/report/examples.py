"""Sentences from a corpus that show how words are used."""

from collections.abc import Iterable, Sequence

import numpy as np

from mlm_clwe.corpus.corpus import Corpus

IDEAL_LENGTH = 10
CONSIDERED = 40  # occurrences of each word
WINDOW = 12  # words shown on either side
_CHUNK = 2_000_000


def _ranks(groups: np.ndarray) -> np.ndarray:
    """Each item's place within its run of sorted `groups`."""
    return np.arange(len(groups)) - groups.searchsorted(groups)


def _occurrences(corpus: Corpus, ids: Sequence[int]) -> np.ndarray:
    """The first few positions of each word; reading stops once all words have enough."""
    lacking = np.zeros(len(corpus.words) + 1, np.int64)
    lacking[ids] = np.minimum(corpus.counts[ids], CONSIDERED)
    positions = [np.zeros(0, np.int64)]
    for start in range(0, len(corpus.tokens), _CHUNK):
        chunk = np.asarray(corpus.tokens[start : start + _CHUNK])
        places = np.flatnonzero((lacking > 0)[chunk])
        places = places[np.argsort(chunk[places], kind="stable")]
        places = places[_ranks(chunk[places]) < CONSIDERED]
        positions.append(start + places)
        lacking -= np.bincount(chunk[places], minlength=len(lacking))
        if lacking.max() <= 0:
            break
    return np.concatenate(positions)


def example_sentences(corpus: Corpus, words: Iterable[str], count: int = 2) -> dict[str, list[str]]:
    """Up to `count` different sentences for each word, tokenised, those of a handy length first."""
    examples: dict[str, list[str]] = {word: [] for word in words}
    tokens, offsets = np.asarray(corpus.tokens), np.asarray(corpus.offsets)
    spelt = [*corpus.words, "…"]

    def sentence(position: int, start: int, end: int) -> str:
        left, right = max(start, position - WINDOW), min(end, position + WINDOW + 1)
        shown = [spelt[word] for word in tokens[left:right].tolist()]
        return " ".join(["…"] * (left > start) + shown + ["…"] * (right < end))

    positions = _occurrences(corpus, [n for n, word in enumerate(corpus.words) if word in examples])
    ids, numbers = tokens[positions].astype(np.int64), offsets.searchsorted(positions, "right") - 1
    _, firsts = np.unique(ids * len(offsets) + numbers, return_index=True)
    uses = np.stack([ids, positions, offsets[numbers], offsets[numbers + 1]])[:, firsts]
    uses = uses[:, np.lexsort((abs(uses[3] - uses[2] - IDEAL_LENGTH), uses[0]))]
    for word, position, start, end in zip(*uses.tolist(), strict=True):
        found = examples[spelt[word]]
        if len(found) < count and (text := sentence(position, start, end)) not in found:
            found.append(text)
    return examples
