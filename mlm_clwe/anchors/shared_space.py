"""From each language's own vectors and weighted word pairs to one space for all."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import normalize

from mlm_clwe.anchors.links import Links
from mlm_clwe.anchors.profiles import Profiles, centred
from mlm_clwe.anchors.sparse import times

DIMENSIONS = 300
RIDGE = 0.1  # share of the mean variance added in every direction before whitening

POSITIONS = ("left1", "right1", "left2", "right2")
POSITION_DIMENSIONS = 40
WINDOW_DIMENSIONS = 200
POSITION_SHARE = 0.4


def leading_axes(rows: Tensor, count: int) -> Tensor:
    """The `count` directions, as columns, in which `rows` are longest."""
    return torch.linalg.eigh(rows.T @ rows).eigenvectors.flip(1)[:, :count]


def _whitener(rows: Tensor) -> Tensor:
    variances, axes = torch.linalg.eigh(rows.T @ rows)
    return axes * (variances.clamp(min=0) + RIDGE * variances.mean() + 1e-6).rsqrt()


def correlate(spaces: Sequence[Tensor], links: Sequence[Links]) -> list[Tensor]:
    """Unit vectors of every language in the directions that agree best with the first one's.

    For two languages this is Procrustes between the whitened spaces (ridge CCA), with each
    direction scaled by its correlation. For more, the hub's directions are those that correlate
    best with all the others together.
    """
    hub_rows = [link.rows(0, spaces[0]) for link in links]
    hub_whitener = _whitener(torch.cat(hub_rows))
    whiteners, crosses = [], []
    for space, link, ours in zip(spaces[1:], links, hub_rows, strict=True):
        theirs = link.rows(1, space)
        whiteners.append(_whitener(theirs))
        crosses.append(whiteners[-1].T @ (theirs.T @ ours) @ hub_whitener)
    stacked = torch.cat(crosses)
    axes = leading_axes(stacked, DIMENSIONS)
    maps = [hub_whitener @ axes * (stacked @ axes).norm(dim=0)]
    maps += [whitener @ cross @ axes for whitener, cross in zip(whiteners, crosses, strict=True)]
    return [normalize(space @ matrix) for space, matrix in zip(spaces, maps, strict=True)]


def context_vectors(profiles: Profiles, shared: Tensor, count: int) -> Tensor:
    """Describe the first `count` words by the shared vectors of their neighbours.

    Two rare words seldom have the very same neighbours, but they have similar ones.
    """
    neighbours = shared[: profiles.contexts]

    def summary(names: Sequence[str], dimensions: int) -> Tensor:
        sums = [times(profiles.blocks[name][:count], neighbours[:, :dimensions]) for name in names]
        return centred(torch.cat(sums, dim=1))

    positions = summary(POSITIONS, POSITION_DIMENSIONS) * POSITION_SHARE**0.5
    window = summary(["window"], WINDOW_DIMENSIONS) * (1 - POSITION_SHARE) ** 0.5
    return torch.cat([positions, window], dim=1)
