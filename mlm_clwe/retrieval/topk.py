"""The largest dot products of two matrices, found a tile at a time in bounded memory."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from mlm_clwe.retrieval.threads import by_rows

TILE = 4096  # the side of a tile of scores, 64 MB; it changes memory, never results
_GROUP = 16  # scores that share a maximum
_LARGE_PRODUCT = 2**24  # multiplications for each thread, which repay starting it

# Changes a tile of dot products in place, given the rows and columns that the tile covers.
Adjust = Callable[[Tensor, slice, slice], object]


class Matches(NamedTuple):
    """For each row, the best scores in falling order and the positions that they belong to."""

    scores: Tensor
    indices: Tensor

    def best(self, k: int) -> "Matches":
        scores, order = self.scores.topk(min(k, self.scores.shape[1]))
        return Matches(scores, self.indices.gather(1, order))


def in_turn(*steps: Adjust | None) -> Adjust:
    return lambda scores, rows, columns: [step(scores, rows, columns) for step in steps if step]


def _multiply(left: Tensor, right: Tensor, out: Tensor) -> None:
    """`left @ right.T`. On AMD processors NumPy's BLAS is quicker than torch's."""
    threads = torch.get_num_threads()
    is_large = out.numel() * left.shape[1] >= _LARGE_PRODUCT * threads
    if is_large and out.is_cpu and out.dtype == torch.float32:
        ours, theirs, cells = (each.detach().numpy() for each in (left, right, out))
        by_rows(lambda rows: np.matmul(ours[rows], theirs.T, out=cells[rows]), len(out), threads)
    else:
        torch.mm(left, right.T, out=out)


@torch.no_grad()
def tiles(
    left: Tensor, right: Tensor, adjust: Adjust | None = None, wide: bool = False
) -> Iterator[tuple[Tensor, slice, slice]]:
    """`left @ right.T` as (scores, rows, columns). Each tile overwrites the one before.

    The best of a long row cost less for each score, so `wide` tiles suit a search along rows.
    """
    tallest = max(TILE // 4, TILE * TILE // max(len(right), TILE)) if wide else TILE
    height = max(1, min(len(left), tallest))
    width = TILE * TILE // height
    width = max(1, min(len(right), width - width % min(width, _GROUP)))
    memory = left.new_empty(height * width)
    for top in range(0, len(left), height):
        rows = slice(top, min(top + height, len(left)))
        for side in range(0, len(right), width):
            columns = slice(side, min(side + width, len(right)))
            shape = (rows.stop - top, columns.stop - side)
            scores = memory[: math.prod(shape)].view(shape)
            _multiply(left[rows], right[columns], scores)
            if adjust is not None:
                adjust(scores, rows, columns)
            yield scores, rows, columns


def _contenders(scores: Tensor, k: int, dim: int) -> Matches:
    """A few scores along `dim` that are sure to include the k best, unsorted.

    `amax` is vectorised and `topk` is not. The k best scores lie in the k groups with the
    best maxima, so only those groups are opened.
    """
    lines = scores if dim == 1 else scores.T
    count, length = lines.shape
    size = math.isqrt(length // k)
    positions = torch.arange(length, device=scores.device)
    if size < 2:
        return Matches(lines, positions.expand(count, -1))
    groups = length // size
    grouped = groups * size
    maxima = scores.narrow(dim, 0, grouped).unflatten(dim, (size, groups)).amax(dim)
    chosen = (maxima if dim == 1 else maxima.T.contiguous()).topk(k, sorted=False).indices
    members = (chosen[:, None, :] + positions[:grouped:groups, None]).flatten(1)
    indices = torch.cat([members, positions[grouped:].expand(count, -1)], 1)
    return Matches(lines.gather(1, indices), indices)


def _challengers(scores: Tensor, marks: Tensor, k: int, dim: int) -> tuple[Tensor, Matches] | None:
    """The lines along `dim` that beat their marks, and the scores that do, padded.

    After the first tiles, these are far fewer than the k best of each line. None if they are not.
    """
    lines = scores if dim == 1 else scores.T
    groups, rest = divmod(lines.shape[1], _GROUP)
    if rest or not scores.is_cpu:  # a GPU would wait for each count
        return None
    maxima = scores.unflatten(dim, (_GROUP, groups)).amax(dim)
    owners, opened = ((maxima if dim == 1 else maxima.T) > marks[:, None]).nonzero().T
    if not 0 < 2 * len(owners) <= k * len(lines) or marks[owners].isneginf().any():
        return None
    values = lines.unflatten(1, (_GROUP, groups))[owners, :, opened]
    found, members = (values > marks[owners, None]).nonzero().T
    owners, rows, counts = owners[found].unique_consecutive(return_inverse=True, return_counts=True)
    places = torch.arange(len(rows)) - (counts.cumsum(0) - counts)[rows]
    padded = values.new_full((len(owners), int(counts.max())), -torch.inf)
    indices = torch.zeros_like(padded, dtype=torch.long)
    padded[rows, places] = values[found, members]
    indices[rows, places] = members * groups + opened[found]
    return owners, Matches(padded, indices)


class Leaders:
    """The best k scores so far in each row (`dim` 1) or column (`dim` 0)."""

    def __init__(self, vectors: Tensor, k: int, dim: int) -> None:
        scores = vectors.new_empty(len(vectors), k)
        self.matches = Matches(scores, torch.empty_like(scores, dtype=torch.long))
        self.k, self.dim = k, dim

    def update(self, tile: Tensor, own: slice, other: slice) -> None:
        held, rows = min(self.k, other.start), torch.arange(own.start, own.stop, device=tile.device)
        marks = self.matches.scores[own, -1]
        if held == self.k and (few := _challengers(tile, marks, self.k, self.dim)):
            rows, (scores, indices) = rows[few[0]], few[1]
        else:
            scores, indices = _contenders(tile, self.k, self.dim)
        if held:
            scores = torch.cat([self.matches.scores[rows, :held], scores], 1)
            indices = torch.cat([self.matches.indices[rows, :held], indices + other.start], 1)
        for store, best in zip(self.matches, Matches(scores, indices).best(self.k), strict=True):
            store[rows, : best.shape[1]] = best


def top_k(queries: Tensor, keys: Tensor, k: int, adjust: Adjust | None = None) -> Matches:
    """For each query, the k keys with the largest (adjusted) dot product; k is clamped."""
    leaders = Leaders(queries, min(k, len(keys)), dim=1)
    for scores, rows, columns in tiles(queries, keys, adjust, wide=adjust is None):
        leaders.update(scores, rows, columns)
    return leaders.matches


def top_k_both(
    left: Tensor, right: Tensor, k: int, adjust: Adjust | None = None
) -> tuple[Matches, Matches]:
    """`top_k` from left to right and from right to left, for the price of one product."""
    forward = Leaders(left, min(k, len(right)), dim=1)
    backward = Leaders(right, min(k, len(left)), dim=0)
    for scores, rows, columns in tiles(left, right, adjust):
        forward.update(scores, rows, columns)
        backward.update(scores, columns, rows)
    return forward.matches, backward.matches
