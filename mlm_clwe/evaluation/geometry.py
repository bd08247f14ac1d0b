"""The shapes of two spaces, and how alike they are. None of this needs a dictionary."""

from typing import Any

import numpy as np
import ot
import torch
from scipy.cluster.hierarchy import linkage
from scipy.sparse.csgraph import laplacian
from scipy.spatial.distance import pdist
from scipy.stats import skew
from torch import Tensor

from mlm_clwe.errors import ClweError
from mlm_clwe.evaluation.spaces import Vectors, open_pair
from mlm_clwe.evaluation.statistics import percent
from mlm_clwe.retrieval.alignment_score import alignment_score
from mlm_clwe.retrieval.csls import search_both, unit_tensor
from mlm_clwe.retrieval.scaling import NEIGHBOURS
from mlm_clwe.retrieval.topk import top_k
from mlm_clwe.run.run import Run

_SPECTRUM_SHARE = 0.9
_GRAPH_NEIGHBOURS = 3


def geometry(
    source: Vectors | Run, target: Vectors | None = None, words: int = 2000
) -> dict[str, Any]:
    """Every measure below, on equally many of each language's most frequent non-zero vectors."""
    spaces = open_pair(source, target, max_words=words)
    matrices = [matrix[matrix.any(1)] for matrix in (s.embeddings.matrix for s in spaces)]
    count = min(map(len, matrices))
    if count < 2:
        raise ClweError("the geometry of a space needs two or more non-zero vectors")
    left, right = (unit_tensor(matrix[:count]) for matrix in matrices)
    forward, backward = search_both(left, right, NEIGHBOURS)
    mutual = backward.indices[forward.indices[:, 0], 0] == torch.arange(count)
    measures = {
        "alignment_score": alignment_score(left, right, count),
        "hubness_nn": hubness(top_k(left, right, NEIGHBOURS).indices, count),
        "hubness_csls": hubness(forward.indices, count),
        "eigenvector_similarity": eigenvector_similarity(left, right),
        "earth_movers_distance": earth_movers_distance(left, right),
        "gromov_hausdorff_distance": gromov_hausdorff_distance(left, right),
        "modularity": modularity(left, right),
    }
    rounded = {name: round(value, 4) for name, value in measures.items()}
    return {"words": count, "mutual_neighbours": percent(mutual.numpy()), **rounded}


def hubness(neighbours: Tensor, candidates: int) -> float:
    """The skewness of how often each candidate is a neighbour (Radovanović et al., 2010)."""
    counts = np.bincount(neighbours.flatten().numpy(), minlength=candidates)
    return float(skew(counts)) if np.ptp(counts) else 0.0


def eigenvector_similarity(left: Tensor, right: Tensor) -> float:
    """The squared distance between the spectra of the nearest-neighbour graphs.

    0 for isomorphic graphs, whether aligned or not (Søgaard et al., 2018). Only the largest
    Laplacian eigenvalues count: as many as make up 90% of the sum in either graph.
    """
    spectra = [_spectrum(vectors) for vectors in (left, right)]
    k = min(np.searchsorted(s.cumsum(), _SPECTRUM_SHARE * s.sum()) + 1 for s in spectra)
    return float(np.square(spectra[0][:k] - spectra[1][:k]).sum())


def _spectrum(vectors: Tensor) -> np.ndarray:
    own = np.arange(len(vectors))
    closest = top_k(vectors, vectors, 2).indices.numpy()
    edges = np.zeros((len(own), len(own)))
    edges[own, np.where(closest[:, 0] == own, closest[:, 1], closest[:, 0])] = 1
    return np.linalg.eigvalsh(laplacian(np.maximum(edges, edges.T)))[::-1]


def earth_movers_distance(left: Tensor, right: Tensor) -> float:
    """The mean Euclidean distance under the best transport plan (Zhang et al., 2017)."""
    costs = torch.cdist(left.double(), right.double()).numpy()
    return float(ot.emd2([], [], costs, numItermax=10_000_000))


def gromov_hausdorff_distance(left: Tensor, right: Tensor) -> float:
    """Its lower bound of Patra et al. (2019): the bottleneck distance of the persistence diagrams.

    All clusters are born at 0, and die as single linkage joins them. The longest-lived are matched
    in order, and each of the rest with the diagonal, which costs half of its life.
    """
    ours, theirs = (linkage(pdist(rows.numpy()), "single")[::-1, 2] for rows in (left, right))
    matched = np.r_[0, np.maximum.accumulate(abs(ours - theirs))]
    return float(np.maximum(matched, np.r_[np.maximum(ours, theirs), 0] / 2).min())


def modularity(left: Tensor, right: Tensor) -> float:
    """How far words have their nearest neighbours in their own language (Fujinuma et al., 2019).

    1 if the languages lie apart, and about 0 or less if they are mixed.
    """
    both = torch.cat([left, right])
    cosines, neighbours = top_k(both, both, _GRAPH_NEIGHBOURS + 1)
    words = torch.arange(len(both))[:, None].expand_as(neighbours)
    weights = cosines.clamp(min=0) * (neighbours != words)
    ends = 2 * (words >= len(left)) + (neighbours >= len(left))
    mixing = np.bincount(ends.ravel(), weights.ravel(), 4).reshape(2, 2)
    if not mixing.any():
        return 0.0
    mixing = (mixing + mixing.T) / (2 * mixing.sum())
    by_chance = np.square(mixing.sum(axis=0)).sum()
    return float((mixing.trace() - by_chance) / (1 - by_chance)) if by_chance < 1 else 1.0
