"""First word pairs that need no names: shared strings, and words that are used alike."""

import numpy as np
import torch
from torch import Tensor

from mlm_clwe.anchors.links import Links, soft_matches
from mlm_clwe.anchors.profiles import Distribution
from mlm_clwe.anchors.settings import AnchorSettings

_SHAPE_RANKS = (0, 1, 3, 7, 15, 31)
_FREQUENCY_WEIGHT = 2.0  # beside 1 for each kind of context
_SHAPE_DISTANCE = -0.05


def identical_strings(hub: Distribution, other: Distribution, settings: AnchorSettings) -> Links:
    """The ids of punctuation, numerals and names that both languages use about equally often."""
    theirs = {word: row for row, word in enumerate(other.corpus.vocabulary)}
    shared = [(row, theirs[w]) for row, w in enumerate(hub.corpus.vocabulary) if w in theirs]
    pairs = np.array(shared, np.int64).reshape(-1, 2)
    gaps = hub.log_frequencies[pairs[:, 0]] - other.log_frequencies[pairs[:, 1]]
    return Links.certain(pairs).where((gaps.abs() < settings.max_frequency_gap).cpu().numpy())


def _standardised(columns: Tensor) -> Tensor:
    return (columns - columns.mean(0)) / (columns.std(0) + 1e-6) / columns.shape[1] ** 0.5


def _shapes(side: Distribution, count: int) -> Tensor:
    """A word's frequency, and how strongly it is tied to its neighbours, whichever those are."""
    parts = [_FREQUENCY_WEIGHT * _standardised(side.log_frequencies[side.head[:count], None])]
    for block in (*side.profiles.positions, side.profiles.bags):
        ties = block[:count, :count].T.float().sort(descending=True).values
        parts.append(_standardised(ties[:, [n for n in _SHAPE_RANKS if n < ties.shape[1]]]))
    return torch.cat(parts, dim=1)


def similar_shapes(hub: Distribution, other: Distribution, settings: AnchorSettings) -> Links:
    """Frequent words that are used alike. It needs no symbol that the languages share."""
    count = min(settings.shape_words, len(hub.head), len(other.head))
    distances = torch.cdist(_shapes(hub, count), _shapes(other, count))
    return soft_matches(_SHAPE_DISTANCE * distances, settings)
