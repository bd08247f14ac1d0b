"""The first word pairs, from which matching starts."""

import numpy as np

from mlm_clwe.anchors.profiles import Profiles
from mlm_clwe.anchors.shared_space import Links

MAX_FREQUENCY_GAP = 1.5  # natural logarithms; further apart, one string is two different words


def identical_strings(hub: Profiles, other: Profiles) -> Links:
    """Punctuation, numerals and names that both languages use about equally often."""
    theirs = {word: row for row, word in enumerate(other.words[: other.contexts])}
    shared = [(row, theirs[w]) for row, w in enumerate(hub.words[: hub.contexts]) if w in theirs]
    pairs = np.array(shared, np.int64).reshape(-1, 2)
    gaps = hub.log_frequencies[pairs[:, 0]] - other.log_frequencies[pairs[:, 1]]
    links = Links(pairs, np.ones(len(pairs), np.float32))
    return links.where((gaps.abs() < MAX_FREQUENCY_GAP).cpu().numpy())
