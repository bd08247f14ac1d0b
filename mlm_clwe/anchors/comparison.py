"""Given word pairs, descriptions of two languages' words that can be compared directly."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import normalize

from mlm_clwe.anchors.links import Links
from mlm_clwe.anchors.profiles import Distribution, Profiles
from mlm_clwe.anchors.settings import AnchorSettings
from mlm_clwe.anchors.word_order import position_mixtures
from mlm_clwe.mapping.cca import canonical_axes, whitener


class Weights(NamedTuple):
    """Of three cosines between a word and a word of the other language."""

    paired_contexts: float  # their profiles, over the context words that have a partner
    similar_contexts: float  # their neighbours' summed vectors; rare words share few neighbours
    mapped_profiles: float  # their reduced profiles, under CCA


def cca_maps(spaces: Sequence[Tensor], links: Sequence[Links], ridge: float) -> list[Tensor]:
    """For the hub's space and each other one, a map onto directions scaled by their correlation."""
    paired = [
        (link.rows(0, spaces[0]), link.rows(1, space))
        for space, link in zip(spaces[1:], links, strict=True)
    ]
    hub_rows, other_rows = zip(*paired, strict=True)
    whiteners = [whitener(rows, ridge) for rows in (torch.cat(hub_rows), *other_rows)]
    axes, correlations = canonical_axes(paired, whiteners)
    return [whiten @ own * correlations for whiten, own in zip(whiteners, axes, strict=True)]


def _scaled(columns: Tensor, weight: float) -> Tensor:
    """Each column at the squared length `weight`, in place."""
    squares = (columns * columns).sum(0).float()
    return columns.mul_((weight / (squares + 1e-12)).sqrt().to(columns.dtype))


class Comparison:
    """Side 0 is the hub, and side 1 the other language."""

    def __init__(
        self,
        sides: Sequence[Distribution],
        links: Links,
        weights: Weights,
        settings: AnchorSettings,
    ) -> None:
        self._heads = hub, other = [side.profiles for side in sides]
        self._links, self._weights, self._settings = links, weights, settings
        self._ordered = links.within(hub.positions.shape[1], other.positions.shape[1])
        self._ordered = self._ordered.where(slice(settings.position_pairs))
        witnesses = links.where(slice(settings.order_pairs))
        self._mixtures = position_mixtures(hub, other, self._ordered, witnesses)
        self._maps = []
        if len(links.pairs) >= settings.map_from:
            self._maps = cca_maps([hub.vectors, other.vectors], [links], settings.ridge)
        self._means: dict[int, list[Tensor]] = {}

    def _parts(self, side: int, profiles: Profiles) -> list[Tensor]:
        bags, positions, vectors = profiles
        links, ordered = self._links, self._ordered
        mixtures = self._mixtures[side] * ordered.scale(self._mixtures[side])[:, None, None]
        parts = [
            bags[links.pairs[:, side]].mul_(links.scale(bags)[:, None]),
            (mixtures.to(bags) @ positions.transpose(0, 1)[ordered.pairs[:, side]]).flatten(0, 1),
        ]
        if self._maps:
            neighbours = normalize(self._heads[side].vectors @ self._maps[side]).to(bags)
            parts.append(_scaled(neighbours.T @ bags, 1))
            parts.append((vectors @ self._maps[side]).T.to(bags))
        return parts

    def features(self, side: int, profiles: Profiles) -> Tensor:
        """[features, words]: the dot product of two sides is the weighted sum of the cosines.

        Features are centred on the first words that are asked for, so that blocks agree.
        """
        parts, share = self._parts(side, profiles), self._settings.position_share
        paired, similar, mapped = self._weights
        if side not in self._means:
            self._means[side] = [part.mean(1, keepdim=True) for part in parts[:3]]
        for number, mean in enumerate(self._means[side]):
            parts[number].sub_(mean)
        weights = (paired * (1 - share), paired * share, similar, mapped)
        features = parts[0].new_empty(sum(map(len, parts)), parts[0].shape[1])
        for rows, weight in zip(features.split(list(map(len, parts))), weights, strict=False):
            rows.copy_(_scaled(parts.pop(0), weight))  # `cat` would hold every part twice
        return features
