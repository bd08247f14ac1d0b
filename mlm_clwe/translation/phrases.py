"""Phrases as rows of word ids, padded with -1, and the pairs of them that word links allow."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.translation.search import DISCONTINUOUS, MONOTONE, SWAP

LONGEST = 5
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_LOOSE_WORDS = 2  # without a link, at either edge of a phrase


def keys(phrases: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each row."""
    hashes = np.zeros(len(phrases), np.uint64)
    for column in phrases.T:
        hashes = (hashes + (column + 2).astype(np.uint64)) * _MIXER
        hashes ^= hashes >> np.uint64(29)
    return hashes


def cut_out(tokens: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    places = starts[:, None] + np.arange(LONGEST)
    return np.where(places < ends[:, None], tokens.take(places, mode="clip"), -1).astype(np.int32)


def single(words: np.ndarray) -> np.ndarray:
    """Phrases of one word each."""
    places = np.arange(len(words))
    return cut_out(words, places, places + 1)


class Bitext(NamedTuple):
    """Sentences that translate each other, and the places of linked tokens in the two texts."""

    sides: Sequence[Corpus]
    links: np.ndarray  # [2, links]

    def flipped(self) -> "Bitext":
        return Bitext(self.sides[::-1], self.links[::-1])


def concatenated(bitexts: Sequence[Bitext]) -> Bitext:
    sizes = [[len(side.tokens) for side in each.sides] for each in bitexts]
    shifts = np.cumsum([[0, 0], *sizes[:-1]], axis=0)
    sides = [
        replace(
            texts[0],
            tokens=np.concatenate([text.tokens for text in texts]),
            offsets=np.concatenate([[0], *(np.diff(text.offsets) for text in texts)]).cumsum(),
        )
        for texts in zip(*(each.sides for each in bitexts), strict=True)
    ]
    links = [each.links + shift[:, None] for each, shift in zip(bitexts, shifts, strict=True)]
    return Bitext(sides, np.hstack(links))


class Spans(NamedTuple):
    """Each array is [2, pairs]."""

    starts: np.ndarray  # on each side
    ends: np.ndarray
    orientations: np.ndarray  # towards what stands before and after on the second side


def extract(bitext: Bitext) -> Spans:
    """All pairs of spans that hold a link, and from which no link leads out (Och and Ney, 2004)."""
    (source, target), (ours, theirs) = bitext
    sizes = len(source.tokens), len(target.tokens)
    lowest, highest = np.full(sizes[0], sizes[1]), np.full(sizes[0], -1)
    np.minimum.at(lowest, ours, theirs)
    np.maximum.at(highest, ours, theirs)
    before = [
        np.r_[0, np.bincount(e, minlength=n).cumsum()]
        for e, n in zip(bitext.links, sizes, strict=True)
    ]
    sentences = source.sentence_numbers()

    found = []
    start = np.flatnonzero(highest >= 0)
    low, high = lowest[start], highest[start]
    for size in range(1, LONGEST + 1):
        fits = start + size <= source.offsets[sentences[start] + 1]
        start, end = start[fits], start[fits] + size
        low, high = np.minimum(low[fits], lowest[end - 1]), np.maximum(high[fits], highest[end - 1])
        is_closed = before[0][end] - before[0][start] == before[1][high + 1] - before[1][low]
        is_closed &= (highest[end - 1] >= 0) & (high - low < LONGEST)
        found.append(np.stack([start, low, end, high + 1])[:, is_closed])
    spans = np.concatenate(found, axis=1)
    spans = np.r_[spans, _orientations(bitext, spans, before)]

    for side, text in enumerate(bitext.sides):
        numbers = text.sentence_numbers()
        for row, step in ((side, -1), (side + 2, 1)):
            grown = [spans]
            for _ in range(_LOOSE_WORDS):
                last = grown[-1]
                word, line = last[row] - (step < 0), numbers[last[side]]
                can = (text.offsets[line] <= word) & (word < text.offsets[line + 1])
                can &= last[side + 2] - last[side] < LONGEST
                can[can] = before[side][word[can]] == before[side][word[can] + 1]
                grown.append(last[:, can])
                grown[-1][row] += step
            spans = np.concatenate(grown, axis=1)
    return Spans(spans[:2], spans[2:4], spans[4:])


def _orientations(bitext: Bitext, spans: np.ndarray, before: list[np.ndarray]) -> np.ndarray:
    """By the nearest link on either hand in the second text. Words without a link do not count."""
    (source, _), (ours, theirs) = bitext
    start, low, end, high = spans
    line = source.sentence_numbers()[start]
    first, last = before[0][source.offsets[line]], before[0][source.offsets[line + 1]]
    partners = ours[np.lexsort((ours, theirs))]
    found = []
    for link, step in ((before[1][low] - 1, -1), (before[1][high], 1)):
        partner = partners.take(link, mode="clip")
        is_inside = (first <= link) & (link < last)
        is_left = np.where(is_inside, before[0][partner + 1], first) == before[0][start]
        is_right = np.where(is_inside, before[0][partner], last) == before[0][end]
        straight, crossed = (is_left, is_right)[::-step]
        found.append(np.select([straight, crossed & is_inside], [MONOTONE, SWAP], DISCONTINUOUS))
    return np.stack(found)
