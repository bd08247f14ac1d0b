"""The output layer: which words compete in a step, and the cross-entropy among them."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor

from mlm_clwe.lm.precision import add_product, product_dtype

# Logits alive at one time. On a CPU they should stay in its cache; a GPU wants few, large calls.
CPU_BLOCK, GPU_BLOCK = 2**20, 2**27
# Logits are taken to base 2, because exp2 is about twice as fast as exp on a CPU.
BITS = math.log2(math.e)


class NegativeSampler:
    """Draws the classes against which all targets of a step compete.

    A class is drawn with a chance that follows `count ** power`, capped at 1, so frequent words are
    always there. Weighting it by 1 / chance (the log-Q correction) makes the estimate of the
    softmax's denominator unbiased. One random offset into the cumulated chances gives `negatives`
    distinct classes, spread evenly over frequency.
    """

    def __init__(self, counts: np.ndarray, negatives: int, power: float) -> None:
        mass = counts**power
        falling = np.sort(mass)[::-1]
        # The scale that shares the remaining draws among the rest, if the first i are certain.
        scales = (negatives - np.arange(negatives)) / falling[::-1].cumsum()[::-1][:negatives]
        certain = np.argmax(scales * falling[:negatives] <= 1)
        chance = np.minimum(1, scales[certain] * mass)
        self.negatives = negatives
        self.boundaries = chance.cumsum()[:-1]
        self.corrections = -np.log(chance)

    def draw(self) -> tuple[np.ndarray, np.ndarray]:
        """Classes in rising order, and what to add to their logits."""
        points = np.arange(self.negatives) + torch.rand(()).item()
        classes = np.unique(np.searchsorted(self.boundaries, points, "right"))
        return classes, self.corrections[classes]


def linear_cross_entropy(
    states: Tensor, vectors: Tensor, bias: Tensor, targets: Tensor, corrections: Tensor
) -> Tensor:
    """The summed cross-entropy of the logits `states @ vectors.T + bias`, never all in memory.

    A row's target competes against the first `len(corrections)` classes, itself excepted, whose
    logits are raised by `corrections`. A zero for every class gives the plain softmax.
    """
    dtype, learn = product_dtype(vectors), torch.is_grad_enabled()
    with torch.autocast(vectors.device.type, enabled=False):
        states, vectors = states.to(bias.dtype), vectors.to(bias.dtype)
        return _LinearCrossEntropy.apply(states, vectors, bias, targets, corrections, dtype, learn)


class _LinearCrossEntropy(torch.autograd.Function):
    """Turns each block of logits into its own gradient in place, during the forward pass."""

    @staticmethod
    def forward(
        ctx: Any,
        states: Tensor,
        vectors: Tensor,
        bias: Tensor,
        targets: Tensor,
        corrections: Tensor,
        dtype: torch.dtype,
        learn: bool,
    ) -> Tensor:
        count = len(corrections)
        rivals, shift = vectors[:count].to(dtype), (bias[:count] + corrections) * BITS
        scaled = (vectors[:count] * BITS).to(dtype)
        loss = bias.new_zeros(())
        d_states = torch.empty_like(states)
        d_vectors, d_bias = torch.zeros_like(vectors), torch.zeros_like(bias)
        block = max(256, (CPU_BLOCK if states.is_cpu else GPU_BLOCK) // count)
        products = scaled.new_empty(min(block, len(states)), count)
        for rows, d_rows, wanted in zip(
            states.split(block), d_states.split(block), targets.split(block), strict=True
        ):
            own_vectors = vectors.index_select(0, wanted)
            own = (torch.linalg.vecdot(rows, own_vectors) + bias[wanted])[:, None] * BITS
            logits = torch.mm(rows.to(dtype), scaled.T, out=products[: len(rows)])
            logits = logits.to(bias.dtype).add_(shift)
            hide = torch.where(wanted < count, -math.inf, 0).to(logits.dtype)
            logits.scatter_add_(1, wanted.clamp(max=count - 1)[:, None], hide[:, None])
            top = torch.maximum(logits.amax(1, keepdim=True), own)
            others = logits.sub_(top).exp2_().sum(1, keepdim=True)
            total = others + (own - top).exp2_()
            loss += (total.log2() + top - own).sum() / BITS
            if learn:
                # Dividing the small factors by `total` saves a pass over the logits.
                d_own, powers = -others / total, logits.to(dtype)
                torch.div(powers @ rivals, total, out=d_rows).addcmul_(own_vectors, d_own)
                add_product(d_vectors[:count], powers.T, (rows / total).to(dtype))
                d_vectors.index_add_(0, wanted, rows * d_own)
                d_bias[:count].addmv_(logits.T, total.reciprocal()[:, 0])
                d_bias.index_add_(0, wanted, d_own[:, 0])
        ctx.save_for_backward(d_states, d_vectors, d_bias)
        return loss

    @staticmethod
    def backward(ctx: Any, d_loss: Tensor) -> tuple[Tensor | None, ...]:
        return *(gradient * d_loss for gradient in ctx.saved_tensors), None, None, None, None
