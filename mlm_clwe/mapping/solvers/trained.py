"""Maps that start from Procrustes and are trained by gradient descent."""

import torch
from torch import Tensor
from torch.nn.functional import normalize

from mlm_clwe.mapping.descent import counted, distance, minimise, sample
from mlm_clwe.mapping.solvers.orthogonal import paired, rotation
from mlm_clwe.mapping.steps import OPERATIONS, Fit, Step
from mlm_clwe.retrieval.scaling import NEIGHBOURS
from mlm_clwe.retrieval.topk import top_k
from mlm_clwe.settings import Count, Positive, Weight

_BATCH = 512


def soft_orthogonal(
    source: Tensor, target: Tensor, pairs: Tensor, *, strength: Weight = 0.01, steps: Count = 300
) -> Fit:
    """Least squares with the penalty `strength` |W'W - I|²."""
    identity = torch.eye(source.shape[1], device=source.device)

    def loss(matrix: Tensor) -> Tensor:
        x, z = paired(source, target, sample(pairs, _BATCH))
        return distance(x @ matrix, z) + strength * (matrix.T @ matrix - identity).square().sum()

    start = [rotation(source, target, pairs)]
    return Fit([Step("linear", *minimise(loss, start, steps, 0.01, "Soft orthogonality"))], [])


def max_margin(
    source: Tensor, target: Tensor, pairs: Tensor, *, margin: Positive = 0.4, steps: Count = 300
) -> Fit:
    """A hinge that ranks the translation above intruders (Lazaridou et al., 2015).

    The intruders are the other targets of the batch; the ten nearest to the mapped word count.
    """

    def loss(matrix: Tensor) -> Tensor:
        batch = sample(pairs, _BATCH)
        x, z = paired(source, unit_target, batch)
        cosines = normalize(x @ matrix) @ z.T
        related = (batch[:, None] == batch).any(2)
        hinges = (margin + cosines - cosines.diagonal()[:, None]).relu().masked_fill(related, 0)
        return hinges.topk(min(NEIGHBOURS, len(batch))).values.mean()

    unit_target, start = normalize(target), [rotation(source, target, pairs)]
    return Fit([Step("linear", *minimise(loss, start, steps, 0.003, "Max-margin"))], [])


def rcsls(
    source: Tensor,
    target: Tensor,
    pairs: Tensor,
    *,
    words: Count = 20_000,
    steps: Count = 20,
    rate: Positive = 10.0,
    spectral: bool = False,
) -> Fit:
    """Maximise the pairs' CSLS score, with neighbours among `words` words (Joulin et al., 2018).

    A step that lowers the score is undone and halves the rate. `spectral` keeps the map's
    singular values at or below 1.
    """
    x, z = paired(source, target, pairs)
    sources, targets = source[:words], target[:words]

    def gradient_at(matrix: Tensor) -> Tensor:
        near_targets = targets[top_k(x @ matrix, targets, NEIGHBOURS).indices].mean(1)
        near_sources = sources[top_k(z @ matrix.T, sources, NEIGHBOURS).indices].mean(1)
        return (x.T @ (2 * z - near_targets) - near_sources.T @ z) / len(pairs)

    matrix = rotation(source, target, pairs)
    gradient = gradient_at(matrix)
    for _ in counted(steps, "RCSLS"):
        trial = matrix + rate * gradient
        if spectral:
            left, values, right = torch.linalg.svd(trial)
            trial = left * values.clamp(max=1) @ right
        # With the neighbours fixed the score is linear in the map, so it is <gradient, map>.
        trial_gradient = gradient_at(trial)
        if (trial_gradient * trial).sum() > (gradient * matrix).sum():
            matrix, gradient = trial, trial_gradient
        else:
            rate /= 2
    return Fit([Step("linear", matrix)], [])


def network(
    source: Tensor,
    target: Tensor,
    pairs: Tensor,
    *,
    hidden: Count = 256,
    decay: Weight = 0.001,
    steps: Count = 500,
) -> Fit:
    """Procrustes, then one hidden layer that adds a non-linear correction."""
    matrix = rotation(source, target, pairs)
    rotated, size = source @ matrix, source.shape[1]

    def loss(first: Tensor, second: Tensor) -> Tensor:
        x, z = paired(rotated, target, sample(pairs, _BATCH))
        penalty = decay * (first.square().sum() + second.square().sum())
        return distance(OPERATIONS["residual"](x, first, second), z) + penalty

    start = [source.new_empty(size, hidden).normal_(0, size**-0.5), source.new_zeros(hidden, size)]
    weights = minimise(loss, start, steps, 0.01, "Network")
    return Fit([Step("rotate", matrix), Step("residual", *weights)], [])
