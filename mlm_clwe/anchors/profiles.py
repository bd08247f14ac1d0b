"""What one language's own text says about each of its words."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import leaky_relu_, normalize

from mlm_clwe.anchors.relatives import find_relatives, markedness, pooling
from mlm_clwe.anchors.settings import AnchorSettings
from mlm_clwe.anchors.spelling import sound
from mlm_clwe.corpus.cooccurrence import burstiness, continuity, count_following, count_in_stretches
from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.tensors import Sparse, principal_axes, quick_dtype

_BLOCK_WORDS = 4096  # profiles held at a time, beyond the frequent words'
_CACHED_ROWS = 256


class Profiles(NamedTuple):
    """Some words, each described by its mutual information with the frequent words."""

    bags: Tensor  # [contexts, words]: anywhere nearby
    positions: Tensor  # [4, fewer contexts, words]: one place right and left, then two
    vectors: Tensor  # [words, dimensions]: both, reduced

    def first(self, count: int) -> "Profiles":
        return Profiles(self.bags[:, :count], self.positions[:, :, :count], self.vectors[:count])


class _Associations:
    """Damped mutual information from one table of counts, pooled over relatives on both sides."""

    def __init__(self, counts: Sparse, rows: Sparse, columns: Sparse) -> None:
        # A word is not its own context, or pooling would make it that of its relatives.
        counts = counts - sparse.diags_array(counts.diagonal())
        self._counts, self._rows = counts @ columns, rows
        totals = rows @ self._counts.sum(axis=1)
        self._shares = torch.from_numpy(totals / max(totals.sum(), 1)).float()
        self._totals = torch.from_numpy(rows.sum(axis=0) @ self._counts).float()

    def of(self, ids: np.ndarray, settings: AnchorSettings) -> Tensor:
        """[words, contexts]"""
        observed = torch.from_numpy((self._rows[ids] @ self._counts).toarray())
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
        self._count(sample, pooling(relatives, corpus.counts, settings.relative_share))

        rows = self._rows(self.head)
        affordable = math.ceil(len(self.head) / settings.words_per_dimension)
        axes, values = principal_axes(rows, min(settings.profile_dimensions, affordable))
        self._axes = (axes * values.rsqrt()).to(rows)
        self._centre = normalize((rows @ self._axes).float()).mean(0)
        self.profiles = self._profiles(rows)

    def _count(self, text: Corpus, pooled: Sparse) -> None:
        settings, size = self._settings, len(text.words)
        rows, columns = pooled.T.tocsr(), pooled[:, self.head]
        first, second = (count_following(text, [distance], size) for distance in (1, 2))
        self._positions = [
            _Associations(counts.tocsr(), rows, columns[:, : settings.position_contexts])
            for counts in (first, first.T, second, second.T)
        ]
        self._bags, after, reached = [], first + second, 2
        for width in sorted((settings.near, settings.window)):
            after = after + count_following(text, range(reached + 1, width + 1), size)
            self._bags.append(_Associations(after + after.T, rows, columns))
            reached = max(width, reached)
        text = text.sample(settings.stretch_tokens)
        if settings.stretch and continuity(text) >= settings.stretch_continuity:
            counts = count_in_stretches(text, settings.stretch)
            self._bags.append(_Associations(counts * settings.stretch_weight, rows, columns))

    def _rows(self, ids: np.ndarray) -> Tensor:
        """[words, contexts + 4 * fewer contexts], each of the two parts at length 1."""
        settings, found = self._settings, []
        weights = [1, 1, settings.second_weight**0.5, settings.second_weight**0.5]
        for part in np.array_split(ids, len(ids) // _CACHED_ROWS + 1):
            bags = torch.stack([table.of(part, settings) for table in self._bags]).sum(0)
            own = np.flatnonzero(np.isin(part, self.head))
            bags[own, np.searchsorted(self.head, part[own])] = 0  # not its own context
            tables = zip(self._positions, weights, strict=True)
            positions = torch.cat([table.of(part, settings) * w for table, w in tables], 1)
            rows = torch.cat([normalize(bags), normalize(positions)], 1)
            found.append(rows.to(self._device, quick_dtype(self._device)))
        return torch.cat(found)

    def _profiles(self, rows: Tensor) -> Profiles:
        vectors = normalize(normalize((rows @ self._axes).float()) - self._centre)
        columns, contexts = rows.T.contiguous(), len(self.head)
        return Profiles(columns[:contexts], columns[contexts:].unflatten(0, (4, -1)), vectors)

    def all_profiles(self) -> Iterator[Profiles]:
        """Those of the whole vocabulary, in order, a block at a time."""
        yield self.profiles.first(self.unbroken)
        for start in range(self.unbroken, self.corpus.size, _BLOCK_WORDS):
            stop = min(start + _BLOCK_WORDS, self.corpus.size)
            yield self._profiles(self._rows(np.arange(start, stop)))
