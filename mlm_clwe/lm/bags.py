"""The rest of a sentence as a bag of words: a second, cheap context for each word.

An LSTM trained briefly learns a word's grammar long before its topic. The bag supplies the topic.
"""

import numpy as np
from torch import Tensor

from mlm_clwe.tensors import on_device


def keep_chances(counts: np.ndarray, common_share: float) -> np.ndarray:
    """For each corpus id, its chance of standing in a bag. The unknown word has none."""
    return np.r_[np.minimum(1, np.sqrt(common_share * counts.sum() / np.maximum(counts, 1))), 0]


def other_words(vectors: Tensor, sentences: np.ndarray, length_power: float) -> Tensor:
    """For each row of `vectors`, the scaled sum of the other rows with its sentence number."""
    sizes = np.bincount(sentences)
    numbers = on_device(sentences, vectors.device)
    sums = vectors.new_zeros(len(sizes), vectors.shape[1]).index_add(0, numbers, vectors)
    others = np.maximum(sizes[sentences] - 1, 1)
    scale = on_device(others**-length_power, vectors.device, vectors.dtype)
    return (sums.index_select(0, numbers) - vectors) * scale[:, None]
