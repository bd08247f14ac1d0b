"""Canonical correlation analysis between a hub and one or more other spaces."""

from collections.abc import Sequence

import torch
from torch import Tensor

_VARIANCE_FLOOR = 1e-5  # of the largest variance; a seed of few pairs leaves directions empty


def spectrum(rows: Tensor) -> tuple[Tensor, Tensor]:
    """The eigenvalues of X'X, none of them zero, and their eigenvectors."""
    values, vectors = torch.linalg.eigh((rows.T @ rows).double())
    return values.clamp(min=_VARIANCE_FLOOR * values[-1] + 1e-20).to(rows), vectors.to(rows)


def whitener(rows: Tensor, ridge: float = 0.0) -> Tensor:
    """(X'X)^-1/2, with `ridge` times the mean variance added in every direction."""
    values, vectors = spectrum(rows)
    return vectors * (values + ridge * values.mean()).rsqrt() @ vectors.T


def canonical_axes(
    paired_rows: Sequence[tuple[Tensor, Tensor]], whiteners: Sequence[Tensor]
) -> tuple[list[Tensor], Tensor]:
    """Each whitened space's shared directions, as columns, and their falling correlations.

    `paired_rows` has (hub rows, own rows) for each other space; `whiteners` and the result have
    the hub first. With two spaces this is Procrustes between the whitened ones. With more, the
    hub's directions are those that correlate best with all the others together.
    """
    crosses = [
        own @ (theirs.T @ ours) @ whiteners[0]
        for own, (ours, theirs) in zip(whiteners[1:], paired_rows, strict=True)
    ]
    others, correlations, hub = torch.linalg.svd(torch.cat(crosses), full_matrices=False)
    return [hub.T, *others.split(list(map(len, crosses)))], correlations
