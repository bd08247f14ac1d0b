"""Maps that keep each language's own geometry."""

import torch
from torch import Tensor

from mlm_clwe.mapping.steps import Fit, Step
from mlm_clwe.settings import Count


def paired(source: Tensor, target: Tensor, pairs: Tensor) -> tuple[Tensor, Tensor]:
    return source[pairs[:, 0]], target[pairs[:, 1]]


def nearest_orthogonal(matrix: Tensor) -> Tensor:
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    return left @ right


def rotation(source: Tensor, target: Tensor, pairs: Tensor) -> Tensor:
    """The orthogonal W that minimises |XW - Z| over the pairs (Schönemann, 1966)."""
    x, z = paired(source, target, pairs)
    return nearest_orthogonal(x.T @ z)


def procrustes(source: Tensor, target: Tensor, pairs: Tensor) -> Fit:
    return Fit([Step("rotate", rotation(source, target, pairs))], [])


def noise_aware(source: Tensor, target: Tensor, pairs: Tensor, *, rounds: Count = 20) -> Fit:
    """Procrustes that learns which pairs are wrong (Lubin et al., 2019).

    A right pair's target is Gaussian around its mapped source, a wrong pair's around one common
    mean. EM weighs each pair by its chance of being right.
    """
    x, z = paired(source, target, pairs)

    def log_joint(errors: Tensor, weights: Tensor) -> Tensor:
        squares = errors.square().sum(1)
        variance = (weights @ squares / (weights.sum() * z.shape[1])).clamp(min=1e-12)
        return weights.mean().log() - (z.shape[1] * variance.log() + squares / variance) / 2

    right = torch.full_like(x[:, 0], 0.5)
    for _ in range(rounds):
        matrix, wrong = nearest_orthogonal(x.T @ (right[:, None] * z)), 1 - right
        odds = log_joint(x @ matrix - z, right) - log_joint(z - wrong @ z / wrong.sum(), wrong)
        right = odds.sigmoid().clamp(1e-6, 1 - 1e-6)
    return Fit([Step("rotate", matrix)], [])
