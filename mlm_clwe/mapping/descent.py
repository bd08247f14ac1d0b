"""The gradient descent that seeds and solvers share."""

from collections.abc import Callable, Iterable

import torch
from torch import Tensor
from tqdm import tqdm


def counted(steps: int, label: str) -> Iterable[int]:
    """`range(steps)`, with a progress bar on a terminal."""
    return tqdm(range(steps), label, leave=False, disable=None)


def sample(rows: Tensor, count: int) -> Tensor:
    """Rows drawn with replacement, or all of them if there are no more than `count`."""
    if len(rows) <= count:
        return rows
    return rows[torch.randint(len(rows), (count,), device=rows.device)]


def random_signs(count: int, example: Tensor) -> Tensor:
    """Starts between two sets of principal axes, which roughly agree up to their signs."""
    return torch.randn(count, example.shape[1]).sign().diag_embed().to(example)


def minimise(
    loss: Callable[..., Tensor], start: Iterable[Tensor], steps: int, rate: float, label: str
) -> list[Tensor]:
    """Adam on `loss(*weights)`, at a rate that falls in a line to zero."""
    weights = [part.clone().requires_grad_() for part in start]
    optimiser = torch.optim.Adam(weights, rate)
    for step in counted(steps, label):
        optimiser.param_groups[0]["lr"] = rate * (1 - step / steps)
        optimiser.zero_grad()
        loss(*weights).backward()
        optimiser.step()
    return [part.detach() for part in weights]


def distance(left: Tensor, right: Tensor) -> Tensor:
    """The mean squared distance between rows."""
    return (left - right).square().sum(1).mean()


def cosine_distance(left: Tensor, right: Tensor) -> Tensor:
    return 1 - torch.cosine_similarity(left, right).mean()
