"""What processes tell each other of the word table: the gradients of one step's vectors alone."""

from typing import Any

import torch
from torch import Tensor, distributed


class AveragedGradients(torch.autograd.Function):
    """Passes on tensors that all processes hold alike, and averages their gradients as DDP would.

    DDP's own exchange would grow with the vocabulary, so it leaves the weights behind these alone.
    """

    @staticmethod
    def forward(ctx: Any, *tensors: Tensor) -> tuple[Tensor, ...]:
        return tuple(each.detach() for each in tensors)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, ...]:
        joined = torch.cat([each.ravel() for each in gradients]).div_(distributed.get_world_size())
        distributed.all_reduce(joined)
        parts = joined.split([each.numel() for each in gradients])
        return tuple(part.view_as(each) for part, each in zip(parts, gradients, strict=True))
