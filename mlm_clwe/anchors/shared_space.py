"""From each language's own vectors and weighted word pairs to one space for all."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import normalize

from mlm_clwe.anchors.links import Links
from mlm_clwe.anchors.profiles import Profiles
from mlm_clwe.anchors.settings import AnchorSettings
from mlm_clwe.mapping.cca import canonical_axes, whitener
from mlm_clwe.mapping.normalise import centred
from mlm_clwe.tensors import times

POSITIONS = ("left1", "right1", "left2", "right2")


def correlate(
    spaces: Sequence[Tensor], links: Sequence[Links], settings: AnchorSettings
) -> list[Tensor]:
    """Unit vectors of every language under ridge CCA, each direction scaled by its correlation."""
    paired = [
        (link.rows(0, spaces[0]), link.rows(1, space))
        for space, link in zip(spaces[1:], links, strict=True)
    ]
    hub_rows, other_rows = zip(*paired, strict=True)
    whiteners = [whitener(rows, settings.ridge) for rows in (torch.cat(hub_rows), *other_rows)]
    axes, correlations = canonical_axes(paired, whiteners)
    return [
        normalize(space @ (whiten @ own * correlations)[:, : settings.map_dimensions])
        for space, whiten, own in zip(spaces, whiteners, axes, strict=True)
    ]


def context_vectors(
    profiles: Profiles, shared: Tensor, count: int, settings: AnchorSettings
) -> Tensor:
    """Describe the first `count` words by the shared vectors of their neighbours.

    Two rare words seldom have the very same neighbours, but they have similar ones.
    """
    neighbours = shared[: profiles.contexts]

    def summary(names: Sequence[str], dimensions: int) -> Tensor:
        sums = [times(profiles.blocks[name][:count], neighbours[:, :dimensions]) for name in names]
        return centred(torch.cat(sums, dim=1))

    positions = summary(POSITIONS, settings.position_dimensions) * settings.position_share**0.5
    window = summary(["window"], settings.window_dimensions) * (1 - settings.position_share) ** 0.5
    return torch.cat([positions, window], dim=1)
