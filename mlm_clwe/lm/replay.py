"""CUDA graphs: a step's thousand small kernels take longer to launch than to run."""

import warnings
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.func import functional_call

from mlm_clwe.lm.precision import product_dtype
from mlm_clwe.lm.step import Step


class Replay:
    """Calls `losses`, or on a GPU replays the graph that it captured for a padded step's shapes."""

    def __init__(self, losses: nn.Module) -> None:
        self._losses = losses
        self.clear()

    def clear(self) -> None:
        """Free the graphs' memory."""
        self.graphs: dict[Any, Callable[..., Tensor]] = {}
        self._pool: Any = None
        self._awaits_backward = False

    def __reduce__(self) -> tuple[Any, ...]:
        return Replay, (self._losses,)  # Graphs cannot be copied.

    def __call__(self, vectors: Tensor, biases: Tensor, step: Step) -> Tensor:
        # The graphs share their memory, so only one can be between its two passes.
        is_free = torch.is_grad_enabled() and not self._awaits_backward
        if not (step.is_fixed and vectors.is_cuda and is_free):
            return self._losses(vectors, biases, step.layout, step.sizes)
        given = [vectors, biases, *self._losses.parameters()]
        key = (
            (step.layout.lengths, step.sizes, len(vectors), product_dtype(vectors)),
            *(each.requires_grad for each in given),
            *(each.data_ptr() for each in given[2:]),
            *(each.training for each in self._losses.children()),
        )
        if key not in self.graphs:
            self.graphs[key] = self._capture(given, step)
        self._awaits_backward = True
        return self.graphs[key](step.layout.buffer, *_CopiedGradients.apply(self, *given)).clone()

    def _capture(self, given: list[Tensor], step: Step) -> Any:
        names = [name for name, _ in self._losses.named_parameters()]
        dtype = product_dtype(given[0])

        def losses(buffer: Tensor, vectors: Tensor, biases: Tensor, *weights: Tensor) -> Tensor:
            arguments = vectors, biases, step.layout._replace(buffer=buffer), step.sizes
            stand_ins = dict(zip(names, weights, strict=True))
            with torch.autocast("cuda", dtype, dtype != vectors.dtype, cache_enabled=False):
                return functional_call(self._losses, stand_ins, arguments)

        # The weights' stand-ins share their memory, but not their ties to the default stream.
        samples = [each.detach().requires_grad_(each.requires_grad) for each in given]
        self._pool = self._pool or torch.cuda.graph_pool_handle()
        with torch.autocast("cuda", enabled=False), warnings.catch_warnings():
            # Torch warms up on one stream and captures on another, and then warns of it.
            warnings.filterwarnings("ignore", "The AccumulateGrad node's stream")
            return torch.cuda.make_graphed_callables(
                losses, (step.layout.buffer.clone(), *samples), num_warmup_iters=1, pool=self._pool
            )


class _CopiedGradients(torch.autograd.Function):
    """A graph's own gradients would become the weights' `grad`, and be overwritten by a replay."""

    @staticmethod
    def forward(ctx: Any, replay: Replay, *tensors: Tensor) -> tuple[Tensor, ...]:
        ctx.replay, views = replay, tuple(each.detach() for each in tensors)
        pairs = zip(views, tensors, strict=True)
        ctx.mark_non_differentiable(*(view for view, each in pairs if not each.requires_grad))
        return views

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        ctx.replay._awaits_backward = False
        return None, *torch._foreach_mul(gradients, 1)
