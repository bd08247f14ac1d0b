"""From counts of links to how likely each word is to translate another."""

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from mlm_clwe.anchors.relatives import find_relatives
from mlm_clwe.anchors.settings import AnchorSettings
from mlm_clwe.anchors.spelling import stem_letters, tf_idf
from mlm_clwe.corpus.corpus import Vocabulary
from mlm_clwe.parallel.morphs import containment
from mlm_clwe.parallel.settings import ParallelSettings
from mlm_clwe.tensors import Sparse, times
from mlm_clwe.text.ngrams import ngram_counts

_NGRAMS = (2, 3, 4, 5)
_BLOCK = 256


def association(counts: Sparse) -> Sparse:
    """The share of their links that two words have with each other. One link proves little."""
    rows, columns = (sparse.diags_array((counts.sum(axis=axis) + 1) ** -0.5) for axis in (1, 0))
    return Sparse(rows @ counts @ columns, dtype=np.float32)


class LinkScores:
    """What the links add to the CSLS scores of `source`'s vocabulary with `target`'s.

    A word's links are spread over many forms, most of them rare, while a dictionary wants the one
    that they have in common. So a candidate scores by the parts that it shares with them all.
    """

    def __init__(
        self,
        counts: Sparse,
        source: Vocabulary,
        target: Vocabulary,
        settings: ParallelSettings,
        counting: AnchorSettings,
    ) -> None:
        ngrams = Sparse(tf_idf(ngram_counts(target.words, _NGRAMS)), dtype=np.float32)
        spellings = counts[: source.size].sqrt() @ ngrams
        scales = settings.ngram_weight / np.sqrt(spellings.power(2).sum(axis=1) + 1)
        shared = np.intersect1d(spellings.indices, ngrams[: target.size].indices)
        self._spellings = Sparse(sparse.diags_array(scales) @ spellings[:, shared])
        self._ngrams = ngrams[: target.size][:, shared]

        spelt = stem_letters(target.words)
        relatives = find_relatives(source.words, source.size, counting)
        pooled = counts[: source.size] + relatives.T @ counts
        stems = association(pooled @ containment(spelt, target.size))
        self._stems = settings.stem_weight * stems.sqrt()
        lengths = np.log([len(word) for word in spelt[: target.size]], dtype=np.float32)
        self._penalties = settings.length_weight * lengths

    def add_to(self, scores: Tensor, rows: slice, columns: slice) -> None:
        ngrams, spellings = self._ngrams[columns], self._spellings[rows]
        for start in range(0, len(scores), _BLOCK):
            block = torch.from_numpy(spellings[start : start + _BLOCK].T.toarray(order="C"))
            scores[start : start + _BLOCK] += times(ngrams, block.to(scores)).T
        stems = self._stems[rows, columns].toarray() - self._penalties[columns]
        scores += torch.from_numpy(stems).to(scores)
