"""What one language's own text says about each of its words."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import torch
from sklearn.utils.extmath import safe_sparse_dot
from torch import Tensor
from torch.nn.functional import leaky_relu_, normalize

from mlm_clwe.anchors.relatives import find_relatives, markedness, pooling
from mlm_clwe.anchors.settings import AnchorSettings
from mlm_clwe.anchors.spelling import sound
from mlm_clwe.corpus.cooccurrence import burstiness, continuity, count_following, count_in_stretches
from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.tensors import (
    Sparse,
    in_threads,
    on_device,
    principal_axes,
    quick_dtype,
    sparse_product,
)

_BLOCK_WORDS = 2048  # profiles held at full precision, beyond the frequent words'
_CACHED_ROWS = 256


class Profiles(NamedTuple):
    """Some words, each described by its mutual information with the frequent words."""

    bags: Tensor  # [contexts, words]: anywhere nearby
    positions: Tensor  # [4, fewer contexts, words]: one place right and left, then two
    vectors: Tensor  # [words, dimensions]: both, reduced

    def first(self, count: int) -> "Profiles":
        return Profiles(self.bags[:, :count], self.positions[:, :, :count], self.vectors[:count])

    def to(self, dtype: torch.dtype) -> "Profiles":
        return Profiles(self.bags.to(dtype), self.positions.to(dtype), self.vectors)


class _Associations:
    """Damped mutual information from one table of counts, pooled over relatives on both sides."""

    def __init__(self, counts: Sparse, rows: Sparse, columns: Sparse, device: torch.device) -> None:
        """Overwrites `counts`."""
        # A word is not its own context, or pooling would make it that of its relatives.
        own = np.arange(counts.shape[0], dtype=np.int32).repeat(np.diff(counts.indptr))
        counts.data[counts.indices == own] = 0
        self._counts, self._rows = sparse_product(counts, columns), rows
        totals = rows @ self._counts.sum(axis=1)
        self._shares = on_device(totals / max(totals.sum(), 1), device, torch.float32)
        self._totals = on_device(rows.sum(axis=0) @ self._counts, device, torch.float32)

    def of(self, ids: np.ndarray, settings: AnchorSettings) -> Tensor:
        """[words, contexts]"""
        counts = safe_sparse_dot(self._rows[ids], self._counts, dense_output=True)
        observed = on_device(counts, self._totals.device)
        expected = self._shares[ids].outer(self._totals).add_(settings.damping)
        information = observed.add_(settings.damping).div_(expected).log_()
        return leaky_relu_(information, settings.negative_share)


class Distribution:
    """How a language uses its words. `head` holds the ids of those that are matched.

    They are the `contexts` most frequent words and any of `also`, and they are the contexts too.
    Word pairs within this package count rows of the head.
    """

    def __init__(
        self,
        corpus: Corpus,
        contexts: int,
        also: np.ndarray,
        settings: AnchorSettings,
        device: torch.device,
        only_head: bool = False,
    ) -> None:
        self.corpus, self._settings, self._device = corpus, settings, device
        self.head = np.union1d(np.arange(min(contexts, corpus.size)), also)[: 2 * contexts]
        self.unbroken = int((self.head == np.arange(len(self.head))).sum())  # rows that are ids
        self.words = [corpus.words[word] for word in self.head]
        self.sounds = list(map(sound, corpus.vocabulary))

        sample = corpus.sample(settings.max_tokens)
        relatives = find_relatives(corpus.words, corpus.size, settings)
        frequencies = np.log(corpus.counts[: corpus.size] / corpus.counts.sum())
        forms = markedness(corpus.vocabulary, frequencies, relatives, settings.marked_rarity)
        self.log_frequencies, self.burstiness, self.markedness = (
            torch.tensor(each, dtype=torch.float32, device=device)
            for each in (frequencies, burstiness(sample, settings.burst_parts), forms)
        )
        tables = self._count(sample, pooling(relatives, corpus.counts, settings.relative_share))

        rows = self._rows(tables, self.head)
        affordable = math.ceil(len(self.head) / settings.words_per_dimension)
        axes, values = principal_axes(rows, min(settings.profile_dimensions, affordable))
        self._axes = (axes * values.rsqrt()).to(rows)
        self._centre = normalize((rows @ self._axes).float()).mean(0)
        self.profiles = self._profiles(rows)
        # In 16 bits these take less memory than the counts that they come from.
        rarer = np.arange(self.unbroken, 0 if only_head else corpus.size)
        small = torch.half if rows.dtype == torch.float32 else rows.dtype
        self._rarer = [
            self._profiles(self._rows(tables, rarer[start : start + _BLOCK_WORDS])).to(small)
            for start in range(0, len(rarer), _BLOCK_WORDS)
        ]

    def _count(self, text: Corpus, pooled: Sparse) -> list[_Associations]:
        """Those of the four positions, and then those of the windows."""
        settings, size = self._settings, len(text.words)
        rows, columns = pooled.T.tocsr(), pooled[:, self.head]
        nearest = columns[:, : settings.position_contexts]
        near, far = sorted((settings.near, settings.window))
        spans = [1], [2], range(3, near + 1), range(max(near, 2) + 1, far + 1)
        first, second, *further = in_threads(lambda each: count_following(text, each, size), spans)
        windows = list(accumulate(further, initial=first + second))[1:]
        tables = [(each, nearest) for own in (first, second) for each in (own, own.T.tocsr())]
        tables += [(each, columns) for each in in_threads(lambda own: own + own.T, windows)]
        del windows, further
        text = text.sample(settings.stretch_tokens)
        if settings.stretch and continuity(text) >= settings.stretch_continuity:
            weighted = columns * settings.stretch_weight
            tables.append((count_in_stretches(text, settings.stretch), weighted))
        return in_threads(lambda own: _Associations(own[0], rows, own[1], self._device), tables)

    def _rows(self, tables: Sequence[_Associations], ids: np.ndarray) -> Tensor:
        """[words, contexts + 4 * fewer contexts], each of the two parts at length 1."""
        settings = self._settings
        weights = [1, 1, settings.second_weight**0.5, settings.second_weight**0.5]

        def rows_of(part: np.ndarray) -> Tensor:
            bags = torch.stack([table.of(part, settings) for table in tables[4:]]).sum(0)
            own = np.flatnonzero(np.isin(part, self.head))
            bags[own, np.searchsorted(self.head, part[own])] = 0  # not its own context
            weighted = zip(tables[:4], weights, strict=True)
            positions = torch.cat([table.of(part, settings) * w for table, w in weighted], 1)
            rows = torch.cat([normalize(bags), normalize(positions)], 1)
            return rows.to(quick_dtype(self._device))

        return torch.cat(in_threads(rows_of, np.array_split(ids, len(ids) // _CACHED_ROWS + 1)))

    def _profiles(self, rows: Tensor) -> Profiles:
        vectors = normalize(normalize((rows @ self._axes).float()) - self._centre)
        columns, contexts = rows.T.contiguous(), len(self.head)
        return Profiles(columns[:contexts], columns[contexts:].unflatten(0, (4, -1)), vectors)

    def all_profiles(self) -> Iterator[Profiles]:
        """Those of the whole vocabulary, in order, a block at a time."""
        yield self.profiles.first(self.unbroken)
        yield from (block.to(self.profiles.bags.dtype) for block in self._rarer)
