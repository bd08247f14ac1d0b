"""From counts of links to how likely each word is to translate another."""

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from mlm_clwe.anchors.relatives import find_relatives
from mlm_clwe.anchors.settings import AnchorSettings
from mlm_clwe.anchors.spelling import stem_letters, tf_idf
from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.parallel.morphs import Nesting
from mlm_clwe.parallel.settings import ParallelSettings
from mlm_clwe.tensors import Sparse, times
from mlm_clwe.text.ngrams import ngram_counts

_NGRAMS = (2, 3, 4, 5)
_BLOCK = 256


def association(counts: Sparse) -> Sparse:
    """The share of their links that two words have with each other. One link proves little."""
    rows, columns = (sparse.diags_array((counts.sum(axis=axis) + 1) ** -0.5) for axis in (1, 0))
    return Sparse(rows @ counts @ columns, dtype=np.float32)


class Forms:
    """How one language's words, the rare ones too, share their spelling with its vocabulary."""

    def __init__(self, corpus: Corpus, links: Sparse, counting: AnchorSettings) -> None:
        assert corpus.parallel
        words, self.size = corpus.words, corpus.size
        counts = corpus.counts[: self.size]
        relatives = find_relatives(words, self.size, counting)
        self.relatives = Sparse(relatives + sparse.eye_array(*relatives.shape), dtype=np.float32)
        nesting = Nesting(stem_letters(words), self.size)
        self.stems = nesting.containment()
        self.is_form, self.forms = nesting.inflection(links)
        self.ngrams = Sparse(tf_idf(ngram_counts(words, _NGRAMS)), dtype=np.float32)
        self.log_counts = np.log(counts)
        in_lines = np.bincount(corpus.parallel.tokens, minlength=self.size)[: self.size]
        self.share_in_lines = (in_lines / counts).clip(max=1)


class LinkScores:
    """What the links add to the CSLS scores of `source`'s vocabulary with `target`'s.

    A word's links are spread over many forms, most of them rare, while a dictionary wants the one
    that they have in common. So a candidate scores by the parts that it shares with them all.
    `share` is how much of the text the lines are: the more, the less the vectors know besides.
    """

    def __init__(
        self, counts: Sparse, source: Forms, target: Forms, share: float, settings: ParallelSettings
    ) -> None:
        spellings = counts[: source.size].sqrt() @ target.ngrams
        weight = settings.ngram_weight + share * settings.more_ngram_weight
        scales = weight / np.sqrt(spellings.power(2).sum(axis=1) + 1)
        shared = np.intersect1d(spellings.indices, target.ngrams[: target.size].indices)
        self._spellings = Sparse(sparse.diags_array(scales) @ spellings[:, shared])
        self._ngrams = target.ngrams[: target.size][:, shared]

        pooled = source.relatives.T @ counts
        self._links = settings.relative_weight * association(pooled @ target.relatives).sqrt()
        self._links += share * settings.stem_weight * association(pooled @ target.stems).sqrt()
        self._biases = (
            settings.frequency_weight * target.log_counts
            - settings.exposure_weight * np.sqrt(target.share_in_lines)
        ).astype(np.float32)
        # A base form asks for a base form.
        self._is_base = (1 - settings.form_slope * source.is_form).clip(min=0).astype(np.float32)
        self._as_base = (
            settings.family_weight * np.log1p(target.forms) - settings.form_weight * target.is_form
        ).astype(np.float32)

    def add_to(self, scores: Tensor, rows: slice, columns: slice) -> None:
        ngrams, spellings = self._ngrams[columns], self._spellings[rows]
        links, is_base = self._links[rows, columns], self._is_base[rows, None]
        for start in range(0, len(scores), _BLOCK):
            block = slice(start, start + _BLOCK)
            spelt = torch.from_numpy(spellings[block].T.toarray(order="C"))
            biases = self._biases[columns] + is_base[block] * self._as_base[columns]
            linked = torch.from_numpy(links[block].toarray() + biases)
            scores[block] += times(ngrams, spelt.to(scores)).T + linked.to(scores)
