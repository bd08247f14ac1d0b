"""What a word's translation tends to share with it besides meaning, as parts of a vector.

A number becomes a point on a circle, so that two words' cosine falls with their gap in it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from mlm_clwe.anchors.links import Links
from mlm_clwe.anchors.spelling import ngram_vectors
from mlm_clwe.anchors.views import Side
from mlm_clwe.refine.settings import RefineSettings
from mlm_clwe.tensors import times

_USUALLY_DERIVED = 0.3


class Traits(NamedTuple):
    """Each has an entry for every word of one vocabulary."""

    sounds: Sequence[str]
    log_frequencies: Tensor  # on the hub's scale
    burstiness: Tensor
    markedness: Tensor
    bases: Tensor  # the id of its base form

    @classmethod
    def of(cls, side: Side, shift: Tensor | float = 0.0) -> "Traits":
        own = side.words
        bases = torch.from_numpy(side.bases[: own.corpus.size]).to(own.markedness.device)
        return cls(own.sounds, own.log_frequencies + shift, own.burstiness, own.markedness, bases)

    @property
    def is_derived(self) -> Tensor:
        return (self.bases != torch.arange(len(self.bases)).to(self.bases)).float()

    def _family_sums(self, values: Tensor) -> Tensor:
        return torch.zeros_like(values).index_add_(0, self.bases, values)[self.bases]

    def with_family(self, meanings: Tensor, inflection: float, settings: RefineSettings) -> Tensor:
        """A base form stands for all forms of its stem, and a rare form learns from the others."""
        family = normalize(self._family_sums(meanings * (self.log_frequencies[:, None] / 2).exp()))
        shares = 1 - (1 - settings.derived_family_share) * self.is_derived[:, None]
        shares *= min(settings.family_share * inflection, settings.max_family_share)
        return normalize(meanings.lerp(family, shares))

    def parts(self, inflection: float, settings: RefineSettings) -> list[tuple[Tensor, float]]:
        """In a language that inflects more, base forms turn towards the others' words."""
        turn = min(settings.inflection_angle * inflection, settings.max_inflection_angle)
        slope = settings.markedness_angle + settings.inflection_slope * min(turn, 1)
        step = settings.derived_angle + settings.derived_slope * min(turn, 1)
        marked = turn + slope * self.markedness + step * (self.is_derived - _USUALLY_DERIVED)
        family = self._family_sums(self.log_frequencies.exp()).log()
        shares = settings.family_frequency * min(inflection, 1) * (1 - self.is_derived)
        frequencies = self.log_frequencies.lerp(family, shares)
        return [
            (_circle(frequencies * settings.frequency_angle), settings.frequency_weight),
            (_circle(self.burstiness), settings.burstiness_weight),
            (_circle(marked), settings.markedness_weight),
        ]


def _circle(angles: Tensor) -> Tensor:
    return torch.stack([angles.cos(), angles.sin()], dim=1)


def spelling_vectors(
    traits: Sequence[Traits], identical: Sequence[Links], settings: RefineSettings
) -> list[Tensor]:
    """A random projection of n-grams of sounds, which keeps their cosines, at its weight.

    The `identical` strings of the hub and each other language also share a direction of their own.
    """
    ngrams = ngram_vectors([sound for own in traits for sound in own.sounds])
    generator, device = torch.Generator().manual_seed(0), traits[0].burstiness.device

    def directions(count: int) -> Tensor:
        return torch.randn(count, settings.spelling_dimensions, generator=generator).to(device)

    sounds = normalize(times(ngrams, directions(ngrams.shape[1])))
    vectors = list((sounds * settings.spelling_weight**0.5).split([len(t.sounds) for t in traits]))
    own = normalize(directions(len(vectors[0]))) * settings.identical_weight**0.5
    shared = np.unique(np.concatenate([links.pairs[:, 0] for links in identical]))
    vectors[0][shared] += own[shared]
    for rows, links in zip(vectors[1:], identical, strict=True):
        rows[links.pairs[:, 1]] += own[links.pairs[:, 0]]
    return vectors
