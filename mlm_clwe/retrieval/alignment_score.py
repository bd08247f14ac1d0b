"""How well two spaces are aligned, judged without a dictionary."""

import torch
from torch import Tensor

from mlm_clwe.retrieval.csls import search_both, unit_tensor


@torch.no_grad()
def alignment_score(source: Tensor, target: Tensor, words: int = 2000) -> float:
    """The mean cosine of frequent words with their CSLS matches (Conneau et al., 2018).

    Rows are in frequency order. Both directions count, and each side is centred first, so that
    vectors that all point one way earn nothing. Compare it only between runs of one size.
    """
    frequent = (matrix[:words].detach().float() for matrix in (source, target))
    left, right = (unit_tensor(matrix - matrix.mean(0)) for matrix in frequent)
    forward, backward = search_both(left, right)
    matched = torch.cat([left * right[forward.indices[:, 0]], right * left[backward.indices[:, 0]]])
    return matched.sum(1).mean().item()
