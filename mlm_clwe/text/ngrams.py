"""The character n-grams of many words at once. A space marks each edge of a word."""

from collections.abc import Collection, Sequence
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MIXER = np.uint64(0x9E3779B97F4A7C15)


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.uint64)


def hashed_ngrams(words: Sequence[str], sizes: Collection[int]) -> tuple[np.ndarray, np.ndarray]:
    """For each n-gram in each word, the word's row and a 64-bit hash; the shortest come first."""
    letters = code_points("".join(f" {word} " for word in words))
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


def hashed_prefixes(words: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each prefix of each word, from the empty one up: the word's row, its length, a hash."""
    lengths = np.array(list(map(len, words)), np.int64)
    rows, starts = np.arange(len(words)).repeat(lengths + 1), (lengths + 1).cumsum() - lengths - 1
    hashes = code_points("".join(f"\0{word}" for word in words))
    for length in range(1, lengths.max(initial=0) + 1):
        at = starts[lengths >= length] + length
        hashes[at] = (hashes[at - 1] + hashes[at]) * _MIXER
    return rows, np.arange(len(rows)) - starts[rows], hashes


def prefix_counts(words: Sequence[str], shortest: int) -> "csr_array":
    """[words, prefixes], the whole word among them."""
    rows, lengths, hashes = hashed_prefixes(words)
    return _counts(rows[lengths >= shortest], hashes[lengths >= shortest], len(words))


def listed_unit_counts(spellings: Sequence[Sequence[str]]) -> "csr_array":
    """[words, units], given each word's units."""
    rows = np.arange(len(spellings)).repeat(list(map(len, spellings)))
    return _counts(rows, list(chain.from_iterable(spellings)), len(spellings))


def numbered(items: np.ndarray | Sequence[str]) -> np.ndarray:
    """A number for each item, the same for equal ones, in the order of first use."""
    import pyarrow  # slow to import; it hashes where NumPy would sort

    return pyarrow.array(items).dictionary_encode().indices.to_numpy().astype(np.int64)


def _counts(rows: np.ndarray, units: np.ndarray | Sequence[str], words: int) -> "csr_array":
    """[words, units] from sorted `rows`. Columns stand in the order of first use.

    A unit that a word has twice keeps two entries: checkpoints hold a checksum of these.
    """
    from scipy.sparse import csr_array  # slow to import, and look-ups need only the hashes

    columns = numbered(units).astype(np.int32)
    ends = np.searchsorted(rows, np.arange(words + 1)).astype(np.int32)
    shape = words, columns.max(initial=-1) + 1
    return csr_array((np.ones(len(rows), np.float32), columns, ends), shape=shape)
