"""Word vectors of all languages, composed from the rows of one table."""

import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from mlm_clwe.corpus.corpus import Vocabulary
from mlm_clwe.errors import ClweError
from mlm_clwe.lm.settings import ModelSettings
from mlm_clwe.lm.step import distinct
from mlm_clwe.lm.subwords import subword_means
from mlm_clwe.tensors import times, weighted_sums

START, END = 0, 1
"""The symbols for a sentence's edges, which all languages share."""


class WordTable(nn.Module):
    """Gives every vector that the model can ask for a number, its symbol, and a composition.

    That is a weighted sum of rows of `weight`: a vocabulary word is its own row plus the mean
    of its subwords, and a rare word that mean alone, or the unknown word if it has no subword.
    The symbols are START, END, each language's corpus ids and, if untied, the output vectors.

    Language `l` has the symbol `first[l] + id` for a corpus id, and `classes[l]` lists the symbols
    of its softmax: the vocabulary, the unknown word, then the sentence's edge or edges.
    """

    def __init__(self, vocabularies: Sequence[Vocabulary], settings: ModelSettings) -> None:
        super().__init__()
        self.first = np.cumsum([2] + [len(each.words) + 1 for each in vocabularies])
        inputs = int(self.first[-1])
        self.classes = self._number_classes(vocabularies, settings.tied)
        symbols = max(inputs, int(self.classes[-1].max()) + 1)

        words = [word for each in vocabularies for word in each.words]
        counts = np.concatenate([each.counts for each in vocabularies])
        spelt = np.setdiff1d(np.arange(2, inputs), self.first[1:] - 1, assume_unique=True)
        place = _ones(spelt, np.arange(len(words)), (symbols, len(words)))
        subwords = place @ subword_means(words, counts, settings) * settings.subword_pace

        owner = np.arange(symbols)
        for each, first, end in zip(vocabularies, self.first[:-1], self.first[1:], strict=True):
            rare = np.arange(first + each.size, end - 1)
            owner[rare] = np.where(np.diff(subwords.indptr)[rare] > 0, -1, end - 1)
        owned = np.flatnonzero(owner >= 0)
        owners, rows = np.unique(owner[owned], return_inverse=True)
        own_rows = _ones(owned, rows, (symbols, len(owners)))

        self.composition = sparse.hstack([own_rows, subwords], format="csr")
        self.composition.sort_indices()
        self.weight = nn.Parameter(torch.empty(self.composition.shape[1], settings.embedding_size))
        self.first_subword = len(owners)
        self.sparse_gradient = False

    def _number_classes(self, vocabularies: Sequence[Vocabulary], tied: bool) -> list[np.ndarray]:
        classes = []
        output_end = self.first[-1]
        free = output_end + 1
        for each, first in zip(vocabularies, self.first[:-1], strict=True):
            if tied:
                unknown = first + len(each.words)
                classes.append(np.r_[first : first + each.size, unknown, END, START])
            else:
                classes.append(np.r_[free : free + each.size + 1, output_end])
                free += each.size + 1
        return classes

    @torch.no_grad()
    def forward(self, symbols: np.ndarray) -> Tensor:
        """[symbols, embedding_size], outside training."""
        return times(self.composition[symbols], self.weight)

    def rows_of(self, symbols: np.ndarray, count: int = 0) -> list[np.ndarray]:
        """What `compose` needs for these symbols, and for zero vectors after them up to `count`."""
        parts = self.composition[symbols]
        used, place_of = distinct(parts.indices, parts.shape[1])
        starts = np.r_[parts.indptr, np.full(max(count - len(symbols), 0), parts.nnz)]
        shape = len(starts) - 1, len(used)
        sums = sparse.csr_array((parts.data, place_of[parts.indices], starts), shape)
        return [used, *(a for m in (sums, sums.tocsc()) for a in (m.indices, m.indptr, m.data))]

    def compose(self, rows: Sequence[Tensor]) -> Tensor:
        """The vectors of a step, from what `rows_of` gave."""
        return _Compose.apply(self.weight, self.sparse_gradient, *rows)

    def parts(self, rows: Sequence[Tensor]) -> Tensor:
        """The rows of which those vectors are sums."""
        ones = torch.arange(len(rows[0]) + 1, dtype=torch.int32, device=self.weight.device)
        identity = ones[:-1], ones, self.weight.new_ones(len(rows[0]))
        return self.compose([rows[0], *identity, *identity])

    def sum_parts(self, parts: Tensor, rows: Sequence[Tensor]) -> Tensor:
        every = torch.arange(len(parts), dtype=torch.int32, device=parts.device)
        return _Compose.apply(parts, False, every, *rows[1:])

    def get_extra_state(self) -> Tensor:
        return torch.tensor(zlib.crc32(self.composition.indices.astype("<i8")))

    def set_extra_state(self, state: Tensor) -> None:
        if int(state) != int(self.get_extra_state()):
            raise ClweError("the checkpoint was trained with other words or subwords than these")


def _ones(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), dtype=np.float32), (rows, columns)), shape=shape)


class _Compose(torch.autograd.Function):
    """A sparse matrix times some rows of `weight`. The gradient is the transposed product."""

    @staticmethod
    def forward(ctx: Any, weight: Tensor, is_sparse: bool, used: Tensor, *sums: Tensor) -> Tensor:
        ctx.used, ctx.transposed, ctx.is_sparse, ctx.shape = used, sums[3:], is_sparse, weight.shape
        return weighted_sums(used.index_select(0, sums[0]), sums[1], sums[2], weight.detach())

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        columns, starts, shares = ctx.transposed
        values, rows = weighted_sums(columns, starts, shares, gradient), ctx.used.long()
        if not ctx.is_sparse:
            return values.new_zeros(ctx.shape).index_copy_(0, rows, values), *[None] * 8
        with torch.sparse.check_sparse_tensor_invariants(enable=False):
            d_weight = torch.sparse_coo_tensor(rows[None], values, ctx.shape, is_coalesced=True)
        return d_weight, *[None] * 8
