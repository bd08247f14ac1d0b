"""Linear maps with a closed form."""

from typing import Literal

import torch
from torch import Tensor

from mlm_clwe.mapping.cca import canonical_axes, spectrum, whitener
from mlm_clwe.mapping.solvers.orthogonal import paired, rotation
from mlm_clwe.mapping.steps import Fit, Step
from mlm_clwe.settings import CountOrZero, Positive, Weight
from mlm_clwe.tensors import principal_axes

Side = Literal["source", "target", "none"]


def _regress(inputs: Tensor, outputs: Tensor, ridge: float = 0.0) -> Tensor:
    values, vectors = spectrum(inputs)
    return vectors / (values + ridge) @ vectors.T @ (inputs.T @ outputs)


def _linear(source: Tensor, target: Tensor) -> Fit:
    return Fit([Step("linear", source)], [Step("linear", target)])


def least_squares(source: Tensor, target: Tensor, pairs: Tensor, *, ridge: Weight = 0.0) -> Fit:
    """The W that minimises |XW - Z|² + ridge |W|² (Mikolov et al., 2013)."""
    return Fit([Step("linear", _regress(*paired(source, target, pairs), ridge))], [])


def multistep(
    source: Tensor,
    target: Tensor,
    pairs: Tensor,
    *,
    whiten: bool = True,
    source_weight: Weight = 0.5,
    target_weight: Weight = 0.5,
    source_dewhiten: Side = "source",
    target_dewhiten: Side = "target",
    share: Positive = 1.0,
) -> Fit:
    """Whiten, rotate, re-weight, de-whiten and reduce (Artetxe et al., 2018, AAAI).

    A weight is the power of the cross-correlation that scales each shared direction. De-whitening
    restores the variance of the side named. `share` is the part of the dimensions that is kept.
    """
    sides = paired(source, target, pairs)
    identity = torch.eye(source.shape[1], device=source.device)
    whiteners = [whitener(rows) if whiten else identity for rows in sides]
    (left, right), correlations = canonical_axes([sides], whiteners)
    dewhiteners = {
        "source": left.T @ whiteners[0].inverse() @ left,
        "target": right.T @ whiteners[1].inverse() @ right,
        "none": identity,
    }
    kept = max(1, round(share * len(identity)))
    maps = (
        whiteners[0] @ left * correlations**source_weight @ dewhiteners[source_dewhiten],
        whiteners[1] @ right * correlations**target_weight @ dewhiteners[target_dewhiten],
    )
    return _linear(maps[0][:, :kept], maps[1][:, :kept])


def cca(source: Tensor, target: Tensor, pairs: Tensor, *, share: Positive = 0.8) -> Fit:
    """The most correlated directions of both sides (Faruqui and Dyer, 2014)."""
    return multistep(
        source,
        target,
        pairs,
        source_weight=0,
        target_weight=0,
        source_dewhiten="none",
        target_dewhiten="none",
        share=share,
    )


def middle(source: Tensor, target: Tensor, pairs: Tensor) -> Fit:
    """Procrustes, then each side regressed on the pairs' midpoints (Doval et al., 2018)."""
    x, z = paired(source, target, pairs)
    midpoints = (x @ rotation(source, target, pairs) + z) / 2
    return _linear(_regress(x, midpoints), _regress(z, midpoints))


def geomm(source: Tensor, target: Tensor, pairs: Tensor, *, ridge: Weight = 100.0) -> Fit:
    """Two rotations and a shared metric B (Jawanpuria et al., 2019).

    The loss is |X U B V' Z' - Y|² + ridge |B|², where Y marks the pairs among the dictionary's
    words. U B V' ranges over all square matrices, so the loss is a ridge regression in that
    product, and the product's SVD gives U, B and V.
    """
    x, z = paired(source, target, pairs.unique(dim=0))
    source_values, source_axes = spectrum(source[pairs[:, 0].unique()])
    target_values, target_axes = spectrum(target[pairs[:, 1].unique()])
    product = source_axes.T @ (x.T @ z) @ target_axes
    product /= source_values.outer(target_values) + ridge
    left, metric, right = torch.linalg.svd(source_axes @ product @ target_axes.T)
    root = (metric / metric[0].clamp(min=1e-20)).sqrt()
    return _linear(left * root, right.T * root)


def profiles(source: Tensor, target: Tensor, pairs: Tensor, *, dimensions: CountOrZero = 0) -> Fit:
    """For rows of counts, whose columns are words: keep the paired columns (coocmap).

    With `dimensions`, an SVD of the paired words' profiles makes them that short.
    """
    pairs, repeats = pairs.unique(dim=0, return_counts=True)
    weights = repeats.sqrt()  # as if the column stood there that often
    fit = Fit([Step("columns", pairs[:, 0], weights)], [Step("columns", pairs[:, 1], weights)])
    if not dimensions:
        return fit
    x, z = map(torch.nn.functional.normalize, fit.apply(*paired(source, target, pairs)))
    axes = principal_axes(x + z, dimensions)[0]
    return Fit([*fit.source, Step("linear", axes)], [*fit.target, Step("linear", axes)])
