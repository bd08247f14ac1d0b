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
