"""Every word of a line against every word of its translation, in batches of like shape."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from mlm_clwe.corpus.corpus import Corpus

_BATCH_CELLS = 200_000  # so that a batch stays in the processor's cache
_SHORT, _LENGTH_RATIO = 4, 1.25  # lengths within this ratio share a batch, and short ones more


class Batch(NamedTuple):
    """Lists have an entry for each side."""

    lines: np.ndarray
    words: list[np.ndarray]  # [lines, places]
    is_word: list[np.ndarray]  # the same; false where the line is over
    pairs: np.ndarray  # [lines, places, other places]: rows of `Grid.pairs`, or one past them


def presence(lines: Corpus, classes: np.ndarray | None = None) -> csr_array:
    """[lines, words]: 1 where the line holds the word, or else a word of that class."""
    classes = np.arange(len(lines.words) + 1) if classes is None else classes
    entries = np.ones(len(lines.tokens), np.float32), classes[lines.tokens], lines.offsets.copy()
    counts = csr_array(entries, (lines.sentences, classes.max() + 1))
    counts.sum_duplicates()
    return counts.sign()


class Grid:
    """Of two corpora whose sentences match, none of them empty."""

    def __init__(self, sides: Sequence[Corpus]) -> None:
        together = presence(sides[0]).T.tocsr() @ presence(sides[1])
        together.sort_indices()
        self.pairs: tuple[np.ndarray, ...] = together.tocoo().coords
        """The ids of the words that meet in some line."""
        self.meetings: np.ndarray = together.data
        """In how many."""
        together.data = np.arange(together.nnz, dtype=np.int32)
        self.batches = [_batch(sides, lines, together) for lines in _of_like_shape(sides)]


def _of_like_shape(sides: Sequence[Corpus]) -> Iterator[np.ndarray]:
    lengths = np.stack([np.diff(side.offsets) for side in sides], axis=1)
    shapes = np.ceil(np.log(lengths + _SHORT) / np.log(_LENGTH_RATIO))
    for shape in np.unique(shapes, axis=0):
        lines = np.flatnonzero((shapes == shape).all(axis=1))
        parts = 1 + lengths[lines].prod(axis=1).sum() // _BATCH_CELLS
        yield from np.array_split(lines, min(parts, len(lines)))


def _batch(sides: Sequence[Corpus], lines: np.ndarray, numbers: csr_array) -> Batch:
    words, is_word = [], []
    for side in sides:
        places = np.arange(side.lengths(lines).max())
        is_word.append(places < side.lengths(lines)[:, None])
        words.append(side.tokens[side.offsets[lines, None] + places * is_word[-1]])
    cells = is_word[0][:, :, None] & is_word[1][:, None, :]
    ours, theirs = np.broadcast_arrays(words[0][:, :, None], words[1][:, None, :])
    pairs = np.full(cells.shape, numbers.nnz, np.int32)
    pairs[cells] = numbers[ours[cells], theirs[cells]]
    return Batch(lines, words, is_word, pairs)
