"""Vectors for unseen words, from the known words that share their character n-grams."""

from collections.abc import Sequence

import numpy as np

from mlm_clwe.embeddings import Embeddings, unit_rows
from mlm_clwe.text.ngrams import hashed_ngrams

NGRAM_SIZES = (2, 3, 4, 5)
NEAREST_SPELLINGS = 10
SHARPNESS = 4

_REMEMBERED = 100_000  # words; mining and look-ups ask for each more than once
_ROW_MASK = np.uint64((1 << 26) - 1)


def _ngram_keys(words: Sequence[str]) -> np.ndarray:
    """Sorted keys, each an n-gram's hash in the high bits and its word's row in the low bits."""
    rows, hashes = hashed_ngrams(words, NGRAM_SIZES)
    return np.sort(hashes & ~_ROW_MASK | rows.astype(np.uint64))


class SpellingIndex:
    """Made from the final vectors alone, so it serves trained and mapped vectors alike."""

    def __init__(self, embeddings: Embeddings) -> None:
        self._matrix = embeddings.matrix
        self._keys = _ngram_keys(embeddings.words)
        self._rows = (self._keys & _ROW_MASK).astype(np.int32)
        self._lengths = np.array([len(word) + 1.0 for word in embeddings.words])
        self._remembered: dict[str, tuple[np.ndarray, np.ndarray]] = {}

    def nearest(self, word: str) -> tuple[np.ndarray, np.ndarray]:
        """The rows of the words that share most rare n-grams, and weights that sum to 1."""
        if (found := self._remembered.get(word)) is None:
            found = self._search(word)
            if len(self._remembered) < _REMEMBERED:
                self._remembered[word] = found
        return found

    def _search(self, word: str) -> tuple[np.ndarray, np.ndarray]:
        ngrams = np.unique(_ngram_keys([word]))
        starts = self._keys.searchsorted(ngrams)
        ends = self._keys.searchsorted(ngrams | _ROW_MASK, "right")
        rarity = np.log((len(self._keys) + 1) / np.maximum(ends - starts, 1))
        holders = np.concatenate([self._rows[a:b] for a, b in zip(starts, ends, strict=True)])
        shared = np.bincount(holders, np.repeat(rarity, ends - starts), len(self._lengths))
        likeness = shared / (self._lengths + (len(word) + 1))
        # Most words share some bigram; sorting them all would take most of the time.
        for least in likeness.max() * np.array([1 / 2, 1 / 4, 1 / 8, 0]):
            if len(rows := np.flatnonzero(likeness > least)) >= NEAREST_SPELLINGS:
                break
        best = rows[np.argsort(-likeness[rows], kind="stable")[:NEAREST_SPELLINGS]]
        weights = likeness[best] ** SHARPNESS
        return best, (weights / weights.sum()).astype(np.float32)

    def vector(self, word: str) -> np.ndarray:
        """Their weighted mean; zero if no word shares any n-gram."""
        rows, weights = self.nearest(word)
        nearest = self._matrix[rows]
        return unit_rows(weights @ unit_rows(nearest)) * (weights @ np.linalg.norm(nearest, axis=1))
