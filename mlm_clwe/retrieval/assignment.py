"""The best one-to-one matching among short lists of candidates."""

import numpy as np
import torch
from scipy.sparse import csr_array, eye_array, hstack
from torch import Tensor

from mlm_clwe.retrieval.topk import Matches


def best_partners(choices: Matches, targets: int) -> Tensor:
    """Each row's partner among its choices; an id from `targets` up means that it has none."""
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching  # slow to import

    count, width = choices.scores.shape
    possible = choices.scores[choices.scores.isfinite()]
    # Whole numbers: rounding errors can keep SciPy's sparse solver from ending.
    costs = (1 + 1e5 * (possible.max() - choices.scores)).round().double().cpu().numpy()
    unmatched = costs[np.isfinite(costs)].max() + 1
    starts = np.arange(count + 1) * width
    edges = (costs.clip(max=unmatched + 1).ravel(), choices.indices.cpu().numpy().ravel(), starts)
    graph = hstack([csr_array(edges, shape=(count, targets)), unmatched * eye_array(count)])
    return torch.from_numpy(min_weight_full_bipartite_matching(graph.tocsr())[1])
