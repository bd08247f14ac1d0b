"""What is done to each language's vectors before they are compared."""

import math
from collections.abc import Callable, Iterable, Sequence

import torch
from torch import Tensor
from torch.nn.functional import pad

from mlm_clwe.mapping.steps import Step
from mlm_clwe.tensors import principal_axes

_ITERATIVE_ROUNDS = 5
_DROPPED_AXES, _DROPPED_SHARE = 20, 0.05
_AXIS_WORDS = 4000


def frequent_axes(rows: Tensor, count: int) -> Tensor:
    """The strongest directions of the frequent words, as columns."""
    axes, _ = principal_axes(rows[:_AXIS_WORDS], count)
    return pad(axes, (0, count - axes.shape[1]))  # very few words span fewer axes


def on_axes(rows: Tensor, count: int) -> Tensor:
    """Unit rows on at most `count` principal axes."""
    return rows if count >= rows.shape[1] else Step("unit")(rows @ frequent_axes(rows, count))


def _centre(rows: Tensor) -> Step:
    return Step("shift", rows.sum(0) / rows.any(1).sum().clamp(min=1))


def _clip(rows: Tensor) -> Step:
    """Cut off the extreme values: the outer percentiles of the rows' outer percentiles."""
    count = max(1, rows.shape[1] // 100)
    high = rows.topk(count).values[:, -1].quantile(0.99)
    low = rows.topk(count, largest=False).values[:, -1].quantile(0.01)
    return Step("clip", torch.stack([low, high]))


def _drop(rows: Tensor) -> Step:
    """Remove the strongest directions, which say more of frequency than of meaning (Wang, 2023)."""
    count = min(_DROPPED_AXES, math.ceil(_DROPPED_SHARE * min(rows.shape)))
    return Step("drop", frequent_axes(rows, count))


def _unit(rows: Tensor) -> Step:
    return Step("unit")


NORMALISERS: dict[str, Sequence[Callable[[Tensor], Step]]] = {
    "unit": [_unit],
    "centre": [_centre],
    "iterative": [_unit, _centre] * _ITERATIVE_ROUNDS + [_unit],
    "clip": [_clip],
    "drop": [_drop],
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


def centred(rows: Tensor) -> Tensor:
    """Unit rows around a mean of zero."""
    return normalise(rows)[0]
