"""What is done to each language's vectors before they are compared."""

from collections.abc import Callable, Iterable, Sequence

import torch
from torch import Tensor

from mlm_clwe.mapping.steps import Step

_ITERATIVE_ROUNDS = 5


def _centre(rows: Tensor) -> Step:
    return Step("shift", rows.sum(0) / rows.any(1).sum().clamp(min=1))


def _clip(rows: Tensor) -> Step:
    """Cut off the extreme values: the outer percentiles of the rows' outer percentiles."""
    count = max(1, rows.shape[1] // 100)
    high = rows.topk(count).values[:, -1].quantile(0.99)
    low = rows.topk(count, largest=False).values[:, -1].quantile(0.01)
    return Step("clip", torch.stack([low, high]))


def _unit(rows: Tensor) -> Step:
    return Step("unit")


NORMALISERS: dict[str, Sequence[Callable[[Tensor], Step]]] = {
    "unit": [_unit],
    "centre": [_centre],
    "iterative": [_unit, _centre] * _ITERATIVE_ROUNDS + [_unit],
    "clip": [_clip],
}


def normalise(
    rows: Tensor, names: Iterable[str] = ("unit", "centre", "unit")
) -> tuple[Tensor, list[Step]]:
    """The normalised rows, and the steps that do the same to other rows."""
    steps = []
    for name in names:
        for make_step in NORMALISERS[name]:
            steps.append(make_step(rows))
            rows = steps[-1](rows)
    return rows, steps
