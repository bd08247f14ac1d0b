"""The first word pairs, from which matching starts."""

import numpy as np
import torch
from torch import Tensor

from mlm_clwe.anchors.links import Links, soft_matches
from mlm_clwe.anchors.profiles import Profiles
from mlm_clwe.anchors.settings import AnchorSettings

SHAPE_RANKS = (0, 1, 3, 7, 15, 31)
FREQUENCY_WEIGHT = 2.0  # beside 1 for each kind of context
SHAPE_DISTANCE = -0.05


def identical_strings(hub: Profiles, other: Profiles, settings: AnchorSettings) -> Links:
    """Punctuation, numerals and names that both languages use about equally often."""
    theirs = {word: row for row, word in enumerate(other.words[: other.contexts])}
    shared = [(row, theirs[w]) for row, w in enumerate(hub.words[: hub.contexts]) if w in theirs]
    pairs = np.array(shared, np.int64).reshape(-1, 2)
    gaps = hub.log_frequencies[pairs[:, 0]] - other.log_frequencies[pairs[:, 1]]
    return Links.certain(pairs).where((gaps.abs() < settings.max_frequency_gap).cpu().numpy())


def _standardised(columns: Tensor) -> Tensor:
    return (columns - columns.mean(0)) / (columns.std(0) + 1e-6) / columns.shape[1] ** 0.5


def _shapes(profiles: Profiles, count: int) -> Tensor:
    """A word's frequency, and how strongly it is tied to its neighbours, whichever those are."""
    parts = [FREQUENCY_WEIGHT * _standardised(profiles.log_frequencies[:count, None].cpu())]
    for block in profiles.blocks.values():
        ties = torch.from_numpy(block[:count][:, :count].toarray()).sort(descending=True).values
        parts.append(_standardised(ties[:, [rank for rank in SHAPE_RANKS if rank < count]]))
    return torch.cat(parts, dim=1)


def similar_shapes(hub: Profiles, other: Profiles, settings: AnchorSettings) -> Links:
    """Frequent words that are used alike. It needs no symbol that the languages share."""
    count = min(settings.shape_words, hub.contexts, other.contexts)
    distances = torch.cdist(_shapes(hub, count), _shapes(other, count))
    return soft_matches(SHAPE_DISTANCE * distances, settings)
