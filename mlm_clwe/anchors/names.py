"""Names and loans: words that sound alike, in any two scripts, and are used alike."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist
from torch import Tensor

from mlm_clwe.anchors.links import Links
from mlm_clwe.anchors.profiles import Distribution
from mlm_clwe.anchors.settings import AnchorSettings
from mlm_clwe.anchors.spelling import VOWELS
from mlm_clwe.anchors.transliteration import EditModel

_CHANCE_LIKENESS, _TELLING_LETTERS, _CONSONANT_WEIGHT = 0.6, 8, 1.5
_SURE_LOG_ODDS = 12
_KIND_DIMENSIONS, _KIND_LIMIT = 50, 2.5


class Names(NamedTuple):
    links: Links  # the likeliest pairs
    candidates: Links  # all that sound somewhat alike, weighted by their sound alone


def _likeness(ours: Sequence[str], theirs: Sequence[str]) -> Tensor:
    """Shared letters above chance."""
    scorer, workers = Indel.normalized_similarity, torch.get_num_threads()
    shares = torch.from_numpy(cdist(ours, theirs, scorer=scorer, dtype=np.float32, workers=workers))
    own, other = (torch.tensor([float(len(word)) for word in side]) for side in (ours, theirs))
    return shares.sub_(_CHANCE_LIKENESS).mul_(
        own.clamp(max=_TELLING_LETTERS)[:, None].minimum(other)
    )


def _shortlist(
    hub: Distribution, other: Distribution, settings: AnchorSettings
) -> tuple[Tensor, Tensor]:
    """Each hub word's candidates by rough sound, and what their use adds to the log odds."""
    ours, theirs = ([side.sounds[word] for word in side.head] for side in (hub, other))
    bursts, frequencies = (
        [getattr(side, trait)[side.head].cpu() for side in (hub, other)]
        for trait in ("burstiness", "log_frequencies")
    )
    prior = bursts[0].clamp(max=1)[:, None].minimum(bursts[1]).mul_(settings.name_burstiness)
    prior.sub_((frequencies[0][:, None] - frequencies[1]).abs_(), alpha=settings.name_frequency_gap)
    no_vowels = str.maketrans("", "", VOWELS)
    consonants = ([word.translate(no_vowels) for word in side] for side in (ours, theirs))
    scores = _likeness(ours, theirs).add_(_likeness(*consonants), alpha=_CONSONANT_WEIGHT)
    columns = scores.add_(prior).topk(min(settings.name_candidates, len(theirs))).indices
    rows = torch.arange(len(ours))[:, None].expand_as(columns)
    return torch.stack([rows.ravel(), columns.ravel()], 1), prior[rows, columns].ravel()


def _like_the_names(side: Distribution, rows: Tensor, weights: Tensor) -> Tensor:
    """In standard deviations, how much each word is used like the other names found so far."""
    vectors = side.profiles.vectors[:, :_KIND_DIMENSIONS].cpu()
    vectors, weights = vectors - vectors.mean(0), torch.bincount(rows, weights, len(vectors))
    likeness = vectors @ (weights @ vectors) - weights * vectors.square().sum(1)
    return (likeness / (likeness.std() + 1e-9)).clamp(max=_KIND_LIMIT)


def _chances(pairs: Tensor, log_odds: Tensor, threshold: float) -> Tensor:
    """A pair competes with the other pairs of either word, and with having no partner."""
    odds = log_odds.double().exp()
    rivals = sum(torch.bincount(side, odds)[side] for side in pairs.T)
    return (odds / (rivals - odds + math.exp(threshold))).float()


def find_names(hub: Distribution, other: Distribution, settings: AnchorSettings) -> Names:
    """Learn the sound changes and the pairs from each other, by EM."""
    pairs, prior = _shortlist(hub, other, settings)
    model = EditModel(hub.words, other.words)
    telling = (model.lengths[0][pairs[:, 0]] > 2) & (model.lengths[1][pairs[:, 1]] > 1)
    pairs, prior = pairs[telling], prior[telling]
    if not len(pairs):
        return Names(Links.certain(pairs.numpy()), Links.certain(pairs.numpy()))

    def likeliest(bonus: Tensor) -> tuple[Tensor, Tensor]:
        chances = _chances(pairs, model.log_odds(pairs) + prior + bonus, settings.name_threshold)
        chances, best = chances.topk(min(settings.name_training_pairs, len(pairs)))
        return pairs[best], chances

    found, chances = likeliest(torch.zeros(()))
    for _ in range(settings.name_rounds):
        model.update(found, chances)
        ours = _like_the_names(hub, found[:, 0], chances)[pairs[:, 0]]
        theirs = _like_the_names(other, found[:, 1], chances)[pairs[:, 1]]
        found, chances = likeliest(settings.name_likeness * (ours + theirs - 2))
    sounds = (model.log_odds(pairs) / _SURE_LOG_ODDS).clamp(0, 1)
    best = Links(found[: settings.names].numpy(), chances[: settings.names].numpy())
    return Names(best, Links(pairs.numpy(), sounds.numpy()))
