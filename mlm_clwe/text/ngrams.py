"""The character n-grams of many words at once. A space marks each edge of a word."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MIXER = np.uint64(0x9E3779B97F4A7C15)


def _code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.uint64)


def hashed_ngrams(words: Sequence[str], sizes: Collection[int]) -> tuple[np.ndarray, np.ndarray]:
    """For each n-gram in each word, the word's row and a 64-bit hash; the shortest come first."""
    letters = _code_points("".join(f" {word} " for word in words))
    rows = np.repeat(np.arange(len(words)), [len(word) + 2 for word in words])
    hashes, found = np.zeros(len(letters) + 1, np.uint64), []
    for size in range(1, max(sizes) + 1):
        hashes = (hashes[:-1] + letters[size - 1 :]) * _MIXER
        if size in sizes:
            inside = rows[: len(hashes)] == rows[size - 1 :]
            found.append((rows[: len(hashes)][inside], hashes[inside]))
    owners, hashes = map(np.concatenate, zip(*found, strict=True))
    return owners, hashes


def ngram_counts(words: Sequence[str], sizes: Collection[int]) -> "csr_array":
    """[words, n-grams]"""
    rows, hashes = hashed_ngrams(words, sizes)
    order = np.argsort(rows, kind="stable")
    return _counts(rows[order], hashes[order], len(words))


def prefix_counts(words: Sequence[str], shortest: int) -> "csr_array":
    """[words, prefixes], the whole word among them."""
    letters, lengths = _code_points("".join(words)), np.array(list(map(len, words)))
    rows, starts = np.arange(len(words)).repeat(lengths), lengths.cumsum() - lengths
    hashes = letters * _MIXER
    for place in range(1, lengths.max()):
        at = starts[lengths > place] + place
        hashes[at] = (hashes[at - 1] + letters[at]) * _MIXER
    is_long = np.arange(len(letters)) - starts[rows] >= shortest - 1
    return _counts(rows[is_long], hashes[is_long], len(words))


def listed_unit_counts(spellings: Sequence[Sequence[str]]) -> "csr_array":
    """[words, units], given each word's units."""
    numbers: dict[str, int] = {}
    units = [numbers.setdefault(unit, len(numbers)) for each in spellings for unit in each]
    rows = np.arange(len(spellings)).repeat(list(map(len, spellings)))
    return _counts(rows, np.array(units), len(spellings))


def _counts(rows: np.ndarray, units: np.ndarray, words: int) -> "csr_array":
    """[words, units] from sorted `rows`. Columns stand in the order of first use.

    A unit that a word has twice keeps two entries: checkpoints hold a checksum of these.
    """
    from scipy.sparse import csr_array  # slow to import, and look-ups need only the hashes

    _, firsts, columns = np.unique(units, return_index=True, return_inverse=True)
    columns = firsts.argsort().argsort()[columns].astype(np.int32)
    ends = np.searchsorted(rows, np.arange(words + 1)).astype(np.int32)
    return csr_array((np.ones(len(rows), np.float32), columns, ends), shape=(words, len(firsts)))
