"""An n-gram language model with modified Kneser-Ney smoothing (Chen and Goodman, 1999).

It is a trie in flat arrays, so that the compiled decoder can walk it. Each n-gram is a node, and
the nodes of the unigrams are the word ids.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

_FALLBACK_DISCOUNTS = np.array([0, 0.5, 1.0, 1.5])  # for text too small to estimate them


class NgramModel(NamedTuple):
    """Arrays have an entry for each node. A state is the node of the words that still matter."""

    words: np.ndarray  # the last of the n-gram
    children: np.ndarray  # where the longer n-grams start, sorted by word; one entry more
    log_chances: np.ndarray
    backoffs: np.ndarray
    suffixes: np.ndarray  # the n-gram without its first word; -1 for a unigram
    states: np.ndarray  # the longest suffix that some n-gram extends
    unknown: int  # stands for every id from here up; the next two nodes end and start a sentence


def _discounts(counts: np.ndarray) -> np.ndarray:
    seen = np.bincount(counts.clip(max=5), minlength=6)[1:5]
    by_count = _FALLBACK_DISCOUNTS
    if seen.all():
        times = np.arange(1, 4)
        found = times - (times + 1) * seen[0] / (seen[0] + 2 * seen[1]) * seen[1:] / seen[:-1]
        by_count = np.r_[0, found] if (found > 0).all() else by_count
    return by_count[counts.clip(max=3)]


def estimate(tokens: np.ndarray, offsets: np.ndarray, unknown: int, order: int) -> NgramModel:
    """From sentences of ids up to `unknown`."""
    end, start, width = unknown + 1, unknown + 2, unknown + 3
    edges = np.c_[offsets[:-1], offsets[1:]].ravel()
    text = np.insert(tokens.astype(np.int64), edges, np.tile([start, end], len(offsets) - 1))

    # For each order: the n-grams' prefixes, words, suffixes and counts, numbered within the order.
    nothing = np.zeros(width, np.int64)
    levels = [(nothing, np.arange(width), nothing, np.bincount(text, minlength=width))]
    nodes, places = text, np.arange(len(text))
    for _ in range(order - 1):
        places = places[text[places] != end] + 1
        keys, firsts, numbers, counts = np.unique(
            nodes[places - 1] * width + text[places], True, True, True
        )
        levels.append((keys // width, keys % width, nodes[places[firsts]], counts))
        nodes = np.full(len(text), -1)
        nodes[places] = numbers

    starts = np.cumsum([0, *(len(level[0]) for level in levels)])
    backoffs, chances = np.ones(starts[-1]), [np.array([1 / (width - 1)])]
    for depth, (prefixes, _, suffixes, counts) in enumerate(levels):
        if depth + 1 < order:  # nothing stands before a sentence's start, so those keep their count
            contexts = np.bincount(levels[depth + 1][2], minlength=len(counts))
            counts = np.where(contexts > 0, contexts, counts * (depth > 0))
        discounts, totals = _discounts(counts), np.bincount(prefixes, counts)
        spared = np.bincount(prefixes, discounts) / totals.clip(min=1)
        own = (counts - discounts) / totals[prefixes]
        chances.append(own + spared[prefixes] * chances[-1][suffixes])
        if depth:
            backoffs[starts[depth - 1] + prefixes] = spared[prefixes]

    prefixes, suffixes = (
        np.concatenate([nothing - 1, *(e[part] + at for e, at in zip(levels[1:], starts))])  # noqa: B905
        for part in (0, 2)
    )
    children = np.searchsorted(prefixes, np.arange(starts[-1] + 1))
    states = np.arange(starts[-1])
    for _ in range(order - 1):
        is_leaf = (children[states] == children[states + 1]) & (states >= width)
        states[is_leaf] = suffixes[states[is_leaf]]
    return NgramModel(
        np.concatenate([level[1] for level in levels]).astype(np.int32),
        children.astype(np.int32),
        np.log(np.concatenate(chances[1:])).astype(np.float32),
        np.log(backoffs).astype(np.float32),
        suffixes.astype(np.int32),
        states.astype(np.int32),
        unknown,
    )


@njit(cache=True, nogil=True, inline="always")
def advance(model: NgramModel, state: int, word: int) -> tuple[float, int]:
    """The log chance of `word` in `state`, which is -1 for no context, and the state after it."""
    total = 0.0
    while state >= 0:
        low, last = model.children[state], model.children[state + 1]
        high = last
        while low < high:
            middle = (low + high) >> 1
            if model.words[middle] < word:
                low = middle + 1
            else:
                high = middle
        if low < last and model.words[low] == word:
            return total + model.log_chances[low], model.states[low]
        total += model.backoffs[state]
        state = model.suffixes[state]
    return total + model.log_chances[word], word


@njit(cache=True, nogil=True)
def score_phrases(model: NgramModel, phrases: np.ndarray) -> np.ndarray:
    """The log chance of each row, out of context. Rows are padded with -1."""
    totals = np.zeros(len(phrases))
    for row in range(len(phrases)):
        state = -1
        for word in phrases[row]:
            if word >= 0:
                chance, state = advance(model, state, min(word, model.unknown))
                totals[row] += chance
    return totals
