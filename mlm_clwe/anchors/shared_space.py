"""From each language's own vectors and weighted word pairs to one space for all."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from mlm_clwe.anchors.profiles import Profiles, centred
from mlm_clwe.anchors.sparse import times

RIDGE = 0.1  # share of the mean variance added in every direction before whitening
SHARPNESS = 2.0  # each shared direction is scaled by this power of its correlation
POSITION_DIMENSIONS = 40
WINDOW_DIMENSIONS = 200
POSITION_SHARE = 0.4
POSITIONS = ("left1", "right1", "left2", "right2")


class Links(NamedTuple):
    """Word pairs between the hub and one other language."""

    pairs: np.ndarray  # int64 rows of (hub id, own id)
    weights: np.ndarray  # float32

    def where(self, kept: np.ndarray) -> "Links":
        return Links(self.pairs[kept], self.weights[kept])

    def rows(self, side: int, vectors: Tensor) -> Tensor:
        """One side's vectors, scaled so that products of two sides sum with the weights."""
        scale = torch.from_numpy(self.weights).to(vectors).sqrt()
        return vectors[self.pairs[:, side]] * scale[:, None]


def _whitener(rows: Tensor) -> Tensor:
    variances, axes = torch.linalg.eigh(rows.T @ rows)
    return axes * (variances.clamp(min=0) + RIDGE * variances.mean() + 1e-6).rsqrt()


def correlate(spaces: Sequence[Tensor], links: Sequence[Links], dimensions: int) -> list[Tensor]:
    """Unit vectors of every language in the directions that agree best with the first one's.

    For two languages this is Procrustes between the whitened spaces, which is ridge CCA. For
    more, the hub's directions are those that correlate best with all the others together.
    """
    hub_rows = [link.rows(0, spaces[0]) for link in links]
    hub_whitener = _whitener(torch.cat(hub_rows))
    whiteners, crosses = [], []
    for space, link, ours in zip(spaces[1:], links, hub_rows, strict=True):
        theirs = link.rows(1, space)
        whiteners.append(_whitener(theirs))
        crosses.append(hub_whitener.T @ (ours.T @ theirs) @ whiteners[-1])
    joined = torch.cat(crosses, dim=1)
    squares, axes = torch.linalg.eigh(joined @ joined.T)
    correlations = squares.flip(0)[:dimensions].clamp(min=1e-8).sqrt()
    axes = axes.flip(1)[:, :dimensions] * correlations ** (SHARPNESS - 1)
    maps = [hub_whitener @ axes * correlations]
    maps += [whitener @ cross.T @ axes for whitener, cross in zip(whiteners, crosses, strict=True)]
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
