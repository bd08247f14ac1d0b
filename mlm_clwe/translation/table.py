"""The phrase table, and its estimation from linked sentences."""

from typing import NamedTuple

import numpy as np

from mlm_clwe.tensors import Sparse
from mlm_clwe.translation.phrases import Bitext, cut_out, extract, keys, single

_LEAST_COUNT = 2  # a long pair that is seen once would only repeat the decoder's own output
_FEWEST_DELETIONS = 10
_ORIENTATION_PRIOR = 2  # uses with which a pair starts at its source phrase's orientations


class PhraseTable(NamedTuple):
    """A row for each pair of phrases."""

    sources: np.ndarray
    targets: np.ndarray
    features: np.ndarray  # log chances of each phrase given the other: whole, and word by word
    orientations: np.ndarray  # log chances: three towards the phrase before, three the one after

    def where(self, rows: np.ndarray) -> "PhraseTable":
        return PhraseTable(*(array[rows] for array in self))


def joined(*tables: PhraseTable) -> PhraseTable:
    return PhraseTable(*map(np.concatenate, zip(*tables, strict=True)))


def word_table(
    words: np.ndarray, targets: np.ndarray, forward: np.ndarray, backward: np.ndarray
) -> PhraseTable:
    """Target phrases for single words, from the chances of each given the other."""
    features = np.log(np.c_[forward, backward, forward, backward], dtype=np.float32)
    orientations = np.full((len(words), 6), -np.log(3), np.float32)
    return PhraseTable(single(words), targets, features, orientations)


def estimate_table(bitext: Bitext, seed: Sparse, discount: float) -> PhraseTable:
    """Relative frequencies, smoothed towards the lexical weights (Foster et al., 2006).

    `seed` is [words, other words]. Its entries count as so many more uses of those pairs.
    """
    spans, prior = extract(bitext), seed.tocoo()
    found = zip(bitext.sides, spans.starts, spans.ends, prior.coords, strict=True)
    phrases = [np.r_[cut_out(text.tokens, *edges), single(own)] for text, *edges, own in found]
    _, firsts, numbers = np.unique(keys(np.hstack(phrases)), True, True)
    sources, targets = (each[firsts] for each in phrases)
    used = spans.starts.shape[1]
    counts = np.bincount(numbers, np.r_[np.ones(used), prior.data])
    kept = (counts >= _LEAST_COUNT) | (sources[:, 1] < 0) & (targets[:, 2] < 0)

    groups = [np.unique(keys(each), return_inverse=True)[1] for each in (sources, targets)]
    sources, targets = sources[kept], targets[kept]
    lexical = [
        _lexical_weights(bitext, seed, sources, targets),
        _lexical_weights(bitext.flipped(), seed.T.tocsr(), targets, sources),
    ]
    spared, whole = discount * counts.clip(max=1), []
    for group, weights in zip(groups, lexical, strict=True):
        shared, total = (np.bincount(group, each)[group[kept]] + 1 for each in (spared, counts))
        whole.append(np.log(((counts - spared)[kept] + shared * np.exp(weights)) / total))
    orientations = [_orientations(numbers[:used], turns, groups[0]) for turns in spans.orientations]
    features = np.stack([*whole, *lexical], axis=1, dtype=np.float32)
    table = PhraseTable(sources, targets, features, np.hstack(orientations, dtype=np.float32)[kept])
    return joined(table, _deletions(bitext))


def _unlinked(bitext: Bitext, side: int) -> np.ndarray:
    """How often each word has no link."""
    text = bitext.sides[side]
    return np.bincount(np.delete(text.tokens, bitext.links[side]), minlength=len(text.words) + 1)


def _deletions(bitext: Bitext) -> PhraseTable:
    """A word that often has no link may translate as nothing, beside whatever neighbour."""
    unlinked = _unlinked(bitext, 0)
    words = np.flatnonzero(unlinked > _FEWEST_DELETIONS)
    forward = unlinked[words] / np.bincount(bitext.sides[0].tokens)[words]
    return word_table(
        words, single(np.full(len(words), -1)), forward, unlinked[words] / unlinked.sum()
    )


def _lexical_weights(
    bitext: Bitext, seed: Sparse, given: np.ndarray, phrases: np.ndarray
) -> np.ndarray:
    """The log chance of each phrase, if each word comes from the likeliest given word, or none."""
    linked = tuple(text.tokens[own] for text, own in zip(bitext.sides, bitext.links, strict=True))
    counts = Sparse((np.ones(len(linked[0])), linked), shape=seed.shape) + seed
    counts.sort_indices()
    unlinked = [_unlinked(bitext, side) for side in (0, 1)]
    totals = counts.sum(axis=1) + unlinked[0] + 0.1
    best = ((unlinked[1] + 0.01) / (unlinked[1].sum() + 1))[phrases]
    for words in given.T:
        rows, places = np.nonzero((words[:, None] >= 0) & (phrases >= 0))
        if len(rows):
            chances = counts[words[rows], phrases[rows, places]] / totals[words[rows]]
            best[rows, places] = np.maximum(best[rows, places], chances)
    return (np.log(best) * (phrases >= 0)).sum(axis=1)


def _orientations(pairs: np.ndarray, turns: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """[pairs, 3], from each use's pair and turn. `groups` numbers each pair's source phrase."""

    def smoothed(owners: np.ndarray, prior: np.ndarray) -> np.ndarray:
        counts = np.bincount(3 * owners + turns, minlength=3 * len(groups)).reshape(-1, 3)
        counts = counts + _ORIENTATION_PRIOR * prior
        return counts / counts.sum(axis=1, keepdims=True)

    usual = (np.bincount(turns, minlength=3) + 1) / (len(turns) + 3)
    return np.log(smoothed(pairs, smoothed(groups[pairs], usual)[groups]))
