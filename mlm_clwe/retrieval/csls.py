"""CSLS searches through whole vocabularies.

The functions here take rows of length 1 or 0, as `unit_tensor` makes them. A zero vector scores
minus infinity with everything.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from mlm_clwe.retrieval.scaling import NEIGHBOURS, to_csls
from mlm_clwe.retrieval.topk import Adjust, Matches, top_k, top_k_both

_PARTS = 24  # of the source words; `search` rules out more targets after each


def unit_tensor(matrix: np.ndarray | Tensor, device: torch.device | None = None) -> Tensor:
    """A float32 copy with rows of length 1. Zero rows stay zero."""
    rows = torch.asarray(matrix, dtype=torch.float32, device=device, copy=True)
    return normalize(rows, dim=-1, out=rows)


def bar_zero_vectors(penalty: Tensor, vectors: Tensor) -> Tensor:
    return penalty.masked_fill(torch.linalg.vector_norm(vectors, dim=1) == 0, torch.inf)


def penalty(vectors: Tensor, others: Tensor, neighbours: int = NEIGHBOURS) -> Tensor:
    """The penalty of each of `vectors` among `others`; infinite for a zero vector."""
    return bar_zero_vectors(top_k(vectors, others, neighbours).scores.mean(1), vectors)


def penalties(
    source: Tensor, target: Tensor, neighbours: int = NEIGHBOURS
) -> tuple[Tensor, Tensor]:
    """The penalties of all source words and of all target words, in one pass."""
    forward, backward = top_k_both(source, target, neighbours)
    return (
        bar_zero_vectors(forward.scores.mean(1), source),
        bar_zero_vectors(backward.scores.mean(1), target),
    )


def scaling(row_penalties: Tensor, column_penalties: Tensor) -> Adjust:
    """What turns a tile of cosines into CSLS scores."""

    def adjust(cosines: Tensor, rows: slice, columns: slice) -> None:
        to_csls(cosines, row_penalties[rows], column_penalties[columns])

    return adjust


def search_both(
    source: Tensor, target: Tensor, k: int = 1, neighbours: int = NEIGHBOURS
) -> tuple[Matches, Matches]:
    """The k best targets of every source word, and the k best sources of every target word."""
    return top_k_both(source, target, k, scaling(*penalties(source, target, neighbours)))


def _finalists(
    queries: Tensor, source: Tensor, target: Tensor, k: int, neighbours: int
) -> tuple[Tensor, Tensor]:
    """Target rows that include every query's k best, and their true penalties.

    A penalty can only rise as more source words are seen. So a target is ruled out as soon as
    the words seen so far give it too high a penalty to be any query's answer.
    """
    first, *rest = (source[start::_PARTS] for start in range(_PARTS))
    nearest = top_k(target, first, neighbours).scores
    so_far = bar_zero_vectors(nearest.mean(1), target)
    free = torch.zeros_like(queries[:, 0])  # a query's own penalty never changes its ranking

    # The true scores of some likely answers set the mark that other targets must reach.
    likely = top_k(queries, target, k, scaling(free, so_far)).indices.unique()
    so_far[likely] = penalty(target[likely], source, neighbours)
    marks = top_k(queries, target[likely], k, scaling(free, so_far[likely])).scores[:, -1]
    limits = top_k(target, queries, 1, scaling(torch.zeros_like(so_far), marks)).scores[:, 0]

    rivals = (so_far < limits).index_fill(0, likely, False).nonzero()[:, 0]
    for part in rest:
        seen = torch.cat([nearest[rivals], top_k(target[rivals], part, neighbours).scores], 1)
        nearest[rivals] = seen.topk(neighbours).values
        so_far[rivals] = nearest[rivals].mean(1)
        rivals = rivals[so_far[rivals] < limits[rivals]]
    rows = torch.cat([likely, rivals])
    return rows, so_far[rows]


def search(
    queries: Tensor, source: Tensor, target: Tensor, k: int = 1, neighbours: int = NEIGHBOURS
) -> Matches:
    """Exactly the k best targets of each query, a vector in the space of `source`.

    Nearly all the cost of CSLS is in the targets' penalties, and for few queries few matter.
    """
    k = max(1, min(k, int(target.any(1).sum())))
    own = penalty(queries, target, neighbours)
    part = len(source) // _PARTS
    if part < neighbours or not 0 < len(queries) <= part:
        return top_k(queries, target, k, scaling(own, penalty(target, source, neighbours)))
    rows, theirs = _finalists(queries, source, target, k, neighbours)
    scores, places = top_k(queries, target[rows], k, scaling(own, theirs))
    return Matches(scores, rows[places])
