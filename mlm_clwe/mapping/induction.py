"""Word pairs from two sets of vectors that are in one space."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import normalize

from mlm_clwe.mapping.settings import Matching
from mlm_clwe.retrieval.assignment import best_partners
from mlm_clwe.retrieval.csls import bar_zero_vectors
from mlm_clwe.retrieval.scaling import NEIGHBOURS, to_csls
from mlm_clwe.retrieval.topk import Matches, top_k_both

_CANDIDATES = 12
_CANDIDATES_UNDER_DROPOUT = 32
_ASSIGNED_CANDIDATES = 3


class Induced(NamedTuple):
    pairs: Tensor  # int64 [n, 2] of source row and target row
    quality: float  # the mean cosine of each word with its nearest neighbour across languages


def _choose(
    candidates: Matches, own: Tensor, other: Tensor, keep: float, count: int = 1
) -> Matches:
    scores = to_csls(candidates.scores.clone(), own, other[candidates.indices])
    # A dropped score is low but finite, so that a word that loses all still has a choice.
    seen = scores - 10 * (torch.rand_like(scores) > keep) if keep < 1 else scores
    choice = seen.topk(min(count, seen.shape[1])).indices
    return Matches(scores.gather(1, choice), candidates.indices.gather(1, choice))


def _transport(source: Tensor, target: Tensor) -> Induced:
    """The earth mover's plan between equally many words of equal weight: an assignment."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and seldom needed

    cosines = source[: len(target)] @ target[: len(source)].T
    rows, columns = linear_sum_assignment(cosines.cpu().numpy(), maximize=True)
    pairs = torch.stack([torch.from_numpy(rows), torch.from_numpy(columns)], 1).to(source.device)
    return Induced(pairs, float(cosines[pairs[:, 0], pairs[:, 1]].mean()))


def induce(
    source: Tensor,
    target: Tensor,
    matching: Matching = "mutual",
    *,
    neighbours: int = NEIGHBOURS,
    keep: float = 1.0,
) -> Induced:
    """Pair each word with its best CSLS match, in one pass over the cosines.

    The pass keeps a short list of nearest candidates in both directions; penalties, dropout and
    choice need only those lists. "union" lists a mutual pair twice, which doubles its weight.
    """
    source, target = normalize(source), normalize(target)
    if matching == "transport":
        return _transport(source, target)
    width = max(neighbours, _CANDIDATES if keep == 1 else _CANDIDATES_UNDER_DROPOUT)
    ahead, back = top_k_both(source, target, width)
    source_penalty, target_penalty = (
        bar_zero_vectors(near.scores[:, :neighbours].mean(1).nan_to_num(), vectors)
        for near, vectors in ((ahead, source), (back, target))
    )
    rows, columns = (torch.arange(len(side), device=side.device) for side in (source, target))
    quality = float(ahead.scores[:, 0].mean() + back.scores[:, 0].mean()) / 2
    if matching == "assignment":  # the E-step of Ruder et al. (2018)
        choices = _choose(ahead, source_penalty, target_penalty, keep, _ASSIGNED_CANDIDATES)
        partners = best_partners(choices, len(target)).to(rows)
        return Induced(torch.stack([rows, partners], 1)[partners < len(target)], quality)

    forward = Matches(*map(torch.ravel, _choose(ahead, source_penalty, target_penalty, keep)))
    backward = Matches(*map(torch.ravel, _choose(back, target_penalty, source_penalty, keep)))
    pairs, scores = torch.stack([rows, forward.indices], 1), forward.scores
    if matching == "union":
        pairs = torch.cat([pairs, torch.stack([backward.indices, columns], 1)])
        scores = torch.cat([scores, backward.scores])
    kept = scores.isfinite()
    if matching == "mutual":
        kept &= backward.indices[forward.indices] == rows
    return Induced(pairs[kept], quality)
