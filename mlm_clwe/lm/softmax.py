"""The output layer: which words compete in a step, and the cross-entropy among them."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from mlm_clwe.lm.precision import add_product, product_dtype, without_autocast

# Logits alive at one time. On a CPU they should stay in its cache; a GPU wants few, large calls.
CPU_BLOCK, GPU_BLOCK = 2**20, 2**27
_ALIGNED = 8  # A GPU's quickest products need a multiple of this in every dimension.
_IMPOSSIBLE = -1e4  # A logit. Infinity times a chance of zero would not be zero.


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

    def draw(self, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Classes in rising order, and what to add to their logits."""
        points = np.arange(self.negatives) + random.random()
        classes = np.unique(np.searchsorted(self.boundaries, points, "right"))
        return classes, self.corrections[classes]


def linear_cross_entropy(
    states: Tensor,
    vectors: Tensor,
    bias: Tensor,
    targets: Tensor,
    corrections: Tensor,
    weights: Tensor,
) -> Tensor:
    """The weighted sum of cross-entropies of `states @ vectors.T + bias`, never all in memory.

    A row's target competes against the first `len(corrections)` classes, itself excepted, whose
    logits are raised by `corrections`. A zero for every class gives the plain softmax.
    """
    dtype, learn = product_dtype(vectors), torch.is_grad_enabled()
    with without_autocast(vectors.device):
        given = states.to(bias.dtype), vectors.to(bias.dtype), bias, targets.long()
        return _LinearCrossEntropy.apply(*given, corrections, weights, dtype, learn)


class _LinearCrossEntropy(torch.autograd.Function):
    """Turns each block of logits into its own gradient, during the forward pass."""

    @staticmethod
    def forward(
        ctx: Any,
        states: Tensor,
        vectors: Tensor,
        bias: Tensor,
        targets: Tensor,
        corrections: Tensor,
        weights: Tensor,
        dtype: torch.dtype,
        learn: bool,
    ) -> Tensor:
        # A target that is no negative takes the first spare class. The biases are one more
        # dimension, which saves two passes over the logits.
        count, width = len(corrections), vectors.shape[1]
        spare_classes, spare_width = (_ALIGNED - size % _ALIGNED for size in (count, width))
        shift = bias[:count] + corrections
        level = shift.mean()  # bf16 keeps more digits of small logits
        rivals = pad(vectors[:count].to(dtype), (0, spare_width, 0, spare_classes))
        rivals[:, width] = pad(shift - level, (0, spare_classes), value=_IMPOSSIBLE)
        loss, d_states = bias.new_zeros(()), torch.empty_like(states)
        d_rivals = bias.new_zeros(rivals.shape)
        d_vectors, d_bias = torch.zeros_like(vectors), torch.zeros_like(bias)
        block = max(256, (CPU_BLOCK if states.is_cpu else GPU_BLOCK) // count)
        blocks = (each.split(block) for each in (states, d_states, targets, weights[:, None]))
        for rows, d_rows, wanted, weight in zip(*blocks, strict=True):
            own_vectors, column = vectors.index_select(0, wanted), wanted.clamp(max=count)[:, None]
            own = torch.linalg.vecdot(rows, own_vectors) + bias[wanted] - level
            wide = pad(rows, (0, spare_width), value=1)
            logits = wide.to(dtype) @ rivals.T
            chances = logits.scatter_(1, column, own[:, None].to(dtype)).softmax(1)
            own = chances.gather(1, column).to(bias.dtype)
            loss -= (own.clamp(min=torch.finfo(dtype).tiny).log_() * weight).sum()
            if learn:
                others, d_own = chances.scatter_(1, column, 0), (own - 1) * weight
                pulled = (others @ rivals)[:, :width]
                torch.mul(pulled, weight, out=d_rows).addcmul_(own_vectors, d_own)
                add_product(d_rivals, others.T, wide.mul_(weight).to(dtype))
                d_vectors.index_add_(0, wanted, rows * d_own)
                d_bias.index_add_(0, wanted, d_own[:, 0])
        d_vectors[:count] += d_rivals[:count, :width]
        d_bias[:count] += d_rivals[:count, width]
        ctx.save_for_backward(d_states, d_vectors, d_bias)
        return loss

    @staticmethod
    def backward(ctx: Any, d_loss: Tensor) -> tuple[Tensor | None, ...]:
        return *(gradient * d_loss for gradient in ctx.saved_tensors), *[None] * 5
