"""Move one language's vectors until their nearest neighbours are the wanted translations."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from mlm_clwe.parallel.settings import ParallelSettings
from mlm_clwe.retrieval.csls import search_both
from mlm_clwe.retrieval.topk import Matches
from mlm_clwe.tensors import Sparse, times

CANDIDATES = 10  # a softmax this sharp gives the others nothing
_MOMENTUM = 0.5


def _chances(both: Sequence[Matches], temperature: float, backward_weight: float) -> Sparse:
    """[moving words, fixed words]: each direction's softmax over its candidates, summed."""
    tables = []
    for (scores, indices), others in zip(both, reversed(both), strict=True):
        entries = ((scores / temperature).softmax(1), indices)
        values, columns = (each.cpu().numpy().ravel() for each in entries)
        ends = np.arange(len(scores) + 1) * scores.shape[1]
        tables.append(Sparse((values, columns, ends), shape=(len(scores), len(others.scores))))
    return Sparse(tables[0].T + backward_weight * tables[1])


def tune(
    fixed: Tensor, moving: Tensor, wanted: Sequence[Matches], settings: ParallelSettings
) -> Tensor:
    """Descend the cross-entropy between the `wanted` scores and the vectors' own, by CSLS.

    `wanted` has the best translations of the fixed words, and then those of the moving ones.
    """
    targets = _chances(wanted, settings.target_temperature, settings.backward_weight)
    # A word that many others translate into gets as many gradients.
    scales = torch.from_numpy((targets.sum(axis=1) + 1) ** -0.5).to(moving)[:, None]
    velocity = torch.zeros_like(moving)
    for step in range(settings.steps):
        found = search_both(fixed, moving, CANDIDATES)
        errors = targets - _chances(found, settings.temperature, settings.backward_weight)
        velocity = _MOMENTUM * velocity + scales * times(errors, fixed)
        moving = normalize(moving + settings.learning_rate * (1 - step / settings.steps) * velocity)
    return moving
