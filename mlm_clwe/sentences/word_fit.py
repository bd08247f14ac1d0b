"""How well two texts account for each other word by word, where pooled vectors only share a topic.

This is IBM Model 2 (Brown et al., 1993), with the word vectors in place of a learnt table.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from scipy.sparse import csr_array

from mlm_clwe.evaluation.spaces import Space
from mlm_clwe.retrieval.csls import search_both, unit_tensor
from mlm_clwe.retrieval.topk import Matches
from mlm_clwe.tensors import in_threads

TRANSLATIONS = 64  # of each word
TEMPERATURE = 0.7  # of their softmax, in standard deviations of the cosines of any two words
UNEXPLAINED = 0.05  # the share of words that translate nothing
PARTS, ORDER = 3, 3.0  # of a text, and how much a word is expected in the same part
LENGTH_WEIGHT = 10.0  # of the squared logarithm of the ratio of lengths

_COMMON_WORDS = 2000
_TEXTS_AT_ONCE = 256


class _Texts:
    """One language's texts as flat arrays with a value for each token."""

    def __init__(self, space: Space, texts: Sequence[str], device: torch.device) -> None:
        # Common words that the texts lack take the translations that would otherwise be forced.
        ids = {word: row for row, word in enumerate(space.embeddings.words[:_COMMON_WORDS])}
        tokenised = [[ids.setdefault(w, len(ids)) for w in space.policy.tokenise(t)] for t in texts]
        self.vectors = unit_tensor(np.stack([space.vector(word) for word in ids]), device)
        self.words = np.array([word for text in tokenised for word in text], np.int64)
        self.lengths = np.array([len(text) for text in tokenised])
        self.offsets = np.r_[0, self.lengths.cumsum()]
        self.owners = np.repeat(np.arange(len(texts)), self.lengths)
        places = np.arange(len(self.words)) - self.offsets[self.owners]
        self.places = (places + 0.5) / self.lengths[self.owners]  # from 0 to 1
        sizes = np.log([len(text) for text in texts])
        self.relative_sizes = sizes - sizes.mean()

    def bags(self, weights: np.ndarray, columns: np.ndarray, width: int) -> csr_array:
        """A row for each text, with each token's weight in its column."""
        return csr_array((weights, columns, self.offsets), shape=(len(self.lengths), width))


def word_fit(
    spaces: Sequence[Space], texts: Sequence[Sequence[str]], pairs: np.ndarray, device: torch.device
) -> np.ndarray:
    """A score for each (source text, target text) of `pairs`; the higher the better."""
    source, target = (_Texts(*side, device) for side in zip(spaces, texts, strict=True))
    spread = float((source.vectors[:_COMMON_WORDS] @ target.vectors[:_COMMON_WORDS].T).std())
    forth, back = search_both(source.vectors, target.vectors, TRANSLATIONS)
    gaps = source.relative_sizes[pairs[:, 0]] - target.relative_sizes[pairs[:, 1]]
    return (
        _explained(source, target, _table(forth, len(target.vectors), spread), pairs)
        + _explained(target, source, _table(back, len(source.vectors), spread), pairs[:, ::-1])
        - LENGTH_WEIGHT * gaps**2
    )


def _table(matches: Matches, width: int, spread: float) -> csr_array:
    """Each word's translations and their chances; none for a zero vector."""
    chances = torch.softmax(matches.scores / (TEMPERATURE * spread), 1).nan_to_num().cpu().numpy()
    starts = np.arange(0, chances.size + 1, chances.shape[1])
    cells = chances.ravel(), matches.indices.cpu().numpy().ravel(), starts
    return csr_array(cells, shape=(len(chances), width))


def _explained(given: _Texts, other: _Texts, table: csr_array, pairs: np.ndarray) -> np.ndarray:
    """The log ratio of the second text's chances, given the first and given any text.

    It is divided by the root of the length, so that chance scatters all lengths alike.
    """
    counts = np.bincount(given.words, minlength=table.shape[0])
    usual = (counts @ table + 0.3) / max(len(given.words), 1)
    totals = np.zeros(len(pairs))
    order = np.argsort(pairs[:, 0])
    blocks = np.array_split(order, len(given.lengths) // _TEXTS_AT_ONCE + 1)

    def add(bags: csr_array, seen: csr_array, block: np.ndarray) -> None:
        texts, rows = np.unique(pairs[block, 0], return_inverse=True)
        expected = (bags[texts] @ table).tocsc()  # the quickest way to sort it for the look-up
        tokens = seen[pairs[block, 1]].tocoo()
        if tokens.nnz:
            ratios = expected[rows[tokens.row], tokens.col] / usual[tokens.col]
            logs = np.log((1 - UNEXPLAINED) * ratios + UNEXPLAINED)
            totals[block] += np.bincount(tokens.row, tokens.data * logs, len(block))

    for part in range(PARTS):
        weights = np.exp(-ORDER * abs(given.places - (part + 0.5) / PARTS))
        weights /= np.bincount(given.owners, weights)[given.owners]
        bags = given.bags(weights, given.words, table.shape[0])
        is_in_part = (other.places * PARTS).astype(int) == part
        seen = other.bags(1.0 * is_in_part, other.words, table.shape[1]).copy()
        seen.eliminate_zeros()
        in_threads(partial(add, bags, seen), blocks)
    return totals / np.sqrt(other.lengths[pairs[:, 1]].clip(1))
