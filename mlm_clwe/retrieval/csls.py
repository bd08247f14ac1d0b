"""Cross-domain similarity local scaling (Conneau et al., 2018).

    CSLS(x, z) = 2 cos(x, z) - penalty(x) - penalty(z)

A word's penalty is its mean cosine with its nearest neighbours in the other language. The
functions here take rows of length 1 or 0, as `unit_tensor` makes them. A zero vector scores
minus infinity with everything.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from mlm_clwe.retrieval.topk import Adjust, Matches, top_k, top_k_both

NEIGHBOURS = 10
_SAMPLE_STEP = 16  # every 16th source word gives the bound in `search`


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
        torch.add(-column_penalties[columns], cosines, alpha=2, out=cosines)
        cosines.sub_(row_penalties[rows, None])

    return adjust


def search_both(
    source: Tensor, target: Tensor, k: int = 1, neighbours: int = NEIGHBOURS
) -> tuple[Matches, Matches]:
    """The k best targets of every source word, and the k best sources of every target word."""
    return top_k_both(source, target, k, scaling(*penalties(source, target, neighbours)))


def search(
    queries: Tensor, source: Tensor, target: Tensor, k: int = 1, neighbours: int = NEIGHBOURS
) -> Matches:
    """Exactly the k best targets of each query, a vector in the space of `source`.

    Nearly all the cost of CSLS is in the targets' penalties, and few of them matter. A sample
    of the source gives a lower bound on each penalty, so an upper bound on each score. True
    penalties are computed only for the leaders, until the leaders all have one.
    """
    k = max(1, min(k, int(target.any(1).sum())))
    own = penalty(queries, target, neighbours)
    sample = source[::_SAMPLE_STEP]
    if len(sample) < max(neighbours, len(queries)):
        return top_k(queries, target, k, scaling(own, penalty(target, source, neighbours)))
    bound = penalty(target, sample, neighbours)
    exact = bound.isinf()
    found = top_k(queries, target, k, scaling(own, bound))
    pending, leaders, width = torch.arange(len(queries), device=own.device), found.indices, k
    while len(pending):
        needed = leaders.unique()
        needed = needed[~exact[needed]]
        bound[needed], exact[needed] = penalty(target[needed], source, neighbours), True
        width *= 2
        scores, leaders = top_k(queries[pending], target, width, scaling(own[pending], bound))
        found.scores[pending], found.indices[pending] = scores[:, :k], leaders[:, :k]
        unsure = ~exact[leaders[:, :k]].all(1)
        pending, leaders = pending[unsure], leaders[unsure]
    return found
