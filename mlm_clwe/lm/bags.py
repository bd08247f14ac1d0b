"""The rest of a sentence as a bag of words: a second, cheap context for each word.

An LSTM trained briefly learns a word's grammar long before its topic. The bag supplies the topic.
"""

import numpy as np
from torch import Tensor


def keep_chances(counts: np.ndarray, common_share: float) -> np.ndarray:
    """For each corpus id, its chance of standing in a bag. The unknown word has none."""
    return np.r_[np.minimum(1, np.sqrt(common_share * counts.sum() / np.maximum(counts, 1))), 0]


def other_words(vectors: Tensor, bags: Tensor, count: int, length_power: float) -> Tensor:
    """For each row of `vectors`, the scaled sum of the other rows in its bag, one of `count`."""
    bags = bags.long()
    sizes = vectors.new_zeros(count).index_add_(0, bags, vectors.new_ones(len(bags)))
    sums = vectors.new_zeros(count, vectors.shape[1]).index_add(0, bags, vectors)
    scale = (sizes[bags] - 1).clamp(min=1) ** -length_power
    return (sums.index_select(0, bags) - vectors) * scale[:, None]
