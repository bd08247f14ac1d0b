"""Sentences, and the order in which the two LSTMs walk through them."""

from typing import NamedTuple

import numpy as np
from torch import Tensor

from mlm_clwe.lm.step import rounded_up


class Sentences(NamedTuple):
    """Corpus ids, [sentences, longest], padded on the right with anything, and their lengths."""

    tokens: Tensor
    lengths: Tensor

    def flatten(self) -> tuple[np.ndarray, np.ndarray]:
        """The ids without padding, and the lengths."""
        tokens, lengths = self.tokens.cpu().numpy(), self.lengths.cpu().numpy()
        return tokens[np.arange(tokens.shape[1]) < lengths[:, None]].astype(np.int64), lengths


class Walk:
    """Lays sentences out step by step, longest first, as `PackedSequence` does.

    For each position, `reads` and `predicts` hold each direction's index into the flat tokens.
    The indices -2 and -1 are a sentence's two edges, so callers append their values to the tokens.
    A step's size is a multiple of `lanes`, and with `is_grid` all steps are of one size. The
    positions lie at `places` among the padding.
    """

    def __init__(self, lengths: np.ndarray, lanes: int = 1, is_grid: bool = False) -> None:
        longest_first = np.argsort(-lengths, kind="stable")
        alive = np.arange(lengths.max(initial=0) + 1)[:, None] <= lengths[longest_first]
        step, rank = np.nonzero(alive)
        self.sentence = longest_first[rank]
        sizes = -(-alive.sum(1).clip(min=1) // lanes) * lanes
        if is_grid:
            sizes = np.full(rounded_up(len(sizes)), rounded_up(len(lengths), 1))
        self.sizes, self.places = tuple(sizes.tolist()), (sizes.cumsum() - sizes)[step] + rank

        length, first = lengths[self.sentence], (lengths.cumsum() - lengths)[self.sentence]
        ahead = np.stack([first + step, first + length - 1 - step])
        self.reads = np.where(step == 0, [[-2], [-1]], ahead + [[-1], [1]])
        self.predicts = np.where(step == length, [[-1], [-2]], ahead)
