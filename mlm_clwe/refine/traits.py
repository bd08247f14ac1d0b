"""What a word's translation tends to share with it besides meaning, as parts of a vector.

A number becomes a point on a circle, so that two words' cosine falls with their gap in it.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from mlm_clwe.anchors.links import Links
from mlm_clwe.anchors.profiles import Distribution
from mlm_clwe.anchors.spelling import ngram_vectors
from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.refine.settings import RefineSettings
from mlm_clwe.tensors import times

_RICHNESS_TOKENS = 200_000


class Traits(NamedTuple):
    """Each has an entry for every word of one vocabulary."""

    sounds: Sequence[str]
    log_frequencies: Tensor  # on the hub's scale
    burstiness: Tensor
    markedness: Tensor

    @classmethod
    def of(cls, side: Distribution, shift: Tensor | float = 0.0) -> "Traits":
        return cls(side.sounds, side.log_frequencies + shift, side.burstiness, side.markedness)

    def parts(self, inflection: float, settings: RefineSettings) -> list[tuple[Tensor, float]]:
        """In a language that inflects more, base forms turn towards the others' words."""
        turn = min(settings.inflection_angle * inflection, settings.max_inflection_angle)
        slope = settings.markedness_angle + settings.inflection_slope * min(turn, 1)
        return [
            (_circle(self.log_frequencies * settings.frequency_angle), settings.frequency_weight),
            (_circle(self.burstiness), settings.burstiness_weight),
            (_circle(turn + slope * self.markedness), settings.markedness_weight),
        ]


def _circle(angles: Tensor) -> Tensor:
    return torch.stack([angles.cos(), angles.sin()], dim=1)


def inflection(corpora: Sequence[Corpus]) -> list[float]:
    """The log of each language's word forms over the poorest one's, in equally much text."""
    tokens = min(_RICHNESS_TOKENS, *(len(corpus.tokens) for corpus in corpora))
    forms = [len(np.unique(corpus.sample(tokens).tokens)) for corpus in corpora]
    return [math.log(count / min(forms)) for count in forms]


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
