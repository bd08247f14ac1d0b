"""The output layer: which words compete in a step, and the cross-entropy among them."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from mlm_clwe.lm.precision import product_dtype

# Logits alive at one time. On a CPU they should stay in its cache; a GPU wants few, large calls.
CPU_BLOCK, GPU_BLOCK = 2**20, 2**27


class CandidateSampler:
    """Draws the classes of a sampled softmax.

    A class is drawn with a chance that follows `count ** 0.75`, capped at 1, so frequent words are
    always there, as are the step's targets. Every other one is weighted by 1 / chance (the log-Q
    correction), which makes the estimate of the softmax's denominator unbiased. One random offset
    into the cumulated chances gives `negatives` distinct classes, spread evenly over frequency.
    """

    def __init__(self, counts: np.ndarray, negatives: int) -> None:
        mass = np.maximum(counts, 1) ** 0.75
        falling = np.sort(mass)[::-1]
        # The scale that shares the remaining draws among the rest, if the first i are certain.
        scales = (negatives - np.arange(negatives)) / falling[::-1].cumsum()[::-1][:negatives]
        certain = np.argmax(scales * falling[:negatives] <= 1)
        chance = np.minimum(1, scales[certain] * mass)
        self.negatives = negatives
        self.boundaries = chance.cumsum()[:-1]
        self.corrections = -np.log(chance).astype(np.float32)

    def draw(self, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The classes, what to add to their logits, and each target's place among them."""
        points = np.arange(self.negatives) + torch.rand(()).item()
        classes = np.union1d(np.searchsorted(self.boundaries, points, "right"), targets)
        places = np.searchsorted(classes, targets)
        corrections = self.corrections[classes]
        corrections[places] = 0
        return classes, corrections, places


def linear_cross_entropy(states: Tensor, vectors: Tensor, bias: Tensor, targets: Tensor) -> Tensor:
    """The summed cross-entropy of the logits `states @ vectors.T + bias`, never all in memory."""
    dtype = product_dtype(vectors)
    with torch.autocast(vectors.device.type, enabled=False):
        return _LinearCrossEntropy.apply(
            states.to(dtype), vectors.to(dtype), bias, targets, torch.is_grad_enabled()
        )


class _LinearCrossEntropy(torch.autograd.Function):
    """Turns each block of logits into its own gradient in place, during the forward pass."""

    @staticmethod
    def forward(
        ctx: Any, states: Tensor, vectors: Tensor, bias: Tensor, targets: Tensor, learn: bool
    ) -> Tensor:
        loss = bias.new_zeros(())
        d_states, d_bias = torch.empty_like(states), torch.zeros_like(bias)
        d_vectors = torch.zeros_like(vectors, dtype=bias.dtype)
        block = max(256, (CPU_BLOCK if states.is_cpu else GPU_BLOCK) // len(vectors))
        blocks = -(-len(states) // block)
        parts = (each.tensor_split(blocks) for each in (states, d_states, targets[:, None]))
        for rows, d_rows, wanted in zip(*parts, strict=True):
            logits = (rows @ vectors.T).to(bias.dtype).add_(bias)
            logits -= logits.amax(1, keepdim=True)
            loss -= logits.gather(1, wanted).sum()
            totals = logits.exp_().sum(1, keepdim=True)
            loss += totals.log().sum()
            if learn:
                d_logits = logits.scatter_add_(1, wanted, -totals).mul_(totals.reciprocal())
                d_bias += d_logits.sum(0)
                d_logits = d_logits.to(states.dtype)
                torch.mm(d_logits, vectors, out=d_rows)
                d_vectors += d_logits.T @ rows
        ctx.save_for_backward(d_states, d_vectors, d_bias)
        return loss

    @staticmethod
    def backward(ctx: Any, d_loss: Tensor) -> tuple[Tensor | None, ...]:
        return *(gradient * d_loss for gradient in ctx.saved_tensors), None, None
