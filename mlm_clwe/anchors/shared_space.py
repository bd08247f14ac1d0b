"""From the counts and the word pairs to one space for all languages."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import normalize

from mlm_clwe.anchors.comparison import Comparison, Weights
from mlm_clwe.anchors.links import Links
from mlm_clwe.anchors.matching import Matcher
from mlm_clwe.mapping.solvers.orthogonal import nearest_orthogonal
from mlm_clwe.tensors import principal_axes


def pair_space(matcher: Matcher, links: Links) -> list[Tensor]:
    """Unit vectors of two whole vocabularies, in the directions where paired words agree most."""
    settings = matcher.settings
    weights = Weights(1.0, settings.vector_similar_contexts, settings.vector_mapped_profiles)
    comparison = Comparison(matcher.sides, links, weights, settings)
    paired = (
        links.rows(number, comparison.features(number, side.profiles).T)
        for number, side in enumerate(matcher.sides)
    )
    # These are a run's largest arrays, so they are summed in place and freed at once.
    summed = next(paired).add_(next(paired))
    axes = principal_axes(summed, settings.vector_dimensions)[0].to(summed)
    del summed
    spaces = []
    for number, side in enumerate(matcher.sides):
        blocks = [comparison.features(number, part).T @ axes for part in side.all_profiles()]
        spaces.append(normalize(torch.cat(blocks).float()))
    return spaces


def join_pair_spaces(pairs: Sequence[Sequence[Tensor]], words: int) -> list[Tensor]:
    """The hub's vectors are the principal axes of its copies, onto which each pair is rotated."""
    if len(pairs) == 1:
        return list(pairs[0])
    copies = torch.cat([hub for hub, _ in pairs], 1)
    axes, _ = principal_axes(copies[:words], max(hub.shape[1] for hub, _ in pairs))
    hub = normalize(copies @ axes)
    return [hub, *(own @ nearest_orthogonal(copy[:words].T @ hub[:words]) for copy, own in pairs)]
