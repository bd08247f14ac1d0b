"""Word alignment by EM: IBM Model 1, then an HMM, in both directions at once.

The directions share one table, which counts only the links that they agree on (Liang, Taskar and
Klein, 2006). It holds how many times likelier a word is beside another than anywhere, as the
geometric mean of that ratio for the two words and for their stems.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mlm_clwe.corpus.corpus import Corpus, spread
from mlm_clwe.parallel.grid import Batch, Grid
from mlm_clwe.parallel.hmm import JumpModel
from mlm_clwe.parallel.morphs import stem_classes
from mlm_clwe.parallel.settings import ParallelSettings
from mlm_clwe.tensors import Sparse

Prior = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From the ids of word pairs to how many times likelier than others they are to be linked."""

_LEAST_RATIO, _LEAST_COUNT = 0.01, 0.01
_USUAL_NULLS = 2  # uses with which a word starts at the usual rate of having no link
_LINK_FROM = 0.4  # the mean of the two directions' posteriors


class _View(NamedTuple):
    """Words by their classes."""

    words: Sequence[np.ndarray]  # for each side, the class of each word
    pairs: np.ndarray  # for each word pair, the number of its pair of classes


class Aligner:
    """Of two corpora whose sentences match. Those that are empty or too long get no links."""

    def __init__(
        self, sides: Sequence[Corpus], settings: ParallelSettings, max_lines: int | None = None
    ) -> None:
        lengths = np.stack([np.diff(side.offsets) for side in sides])
        lines = np.flatnonzero(((lengths > 0) & (lengths <= settings.max_words)).all(axis=0))
        self.lines = lines[spread(len(lines), min(len(lines), max_lines or len(lines)))]
        """Those that are aligned."""
        self._settings, self._whole = settings, sides
        self._ids, self._sides = zip(*(_compact(s.select(self.lines)) for s in sides), strict=True)
        self._grid = Grid(self._sides)
        self._uses = [np.bincount(s.tokens, minlength=len(s.words) + 1) for s in self._sides]

        ours, theirs = self._grid.pairs
        self._stems = []
        for first, second in zip(
            *(stem_classes(s.words, settings) for s in self._sides), strict=True
        ):
            keys = first[ours] * len(second) + second[theirs]
            self._stems.append(_View((first, second), np.unique(keys, return_inverse=True)[1]))

    def train(self, prior: Prior | None = None) -> None:
        """All rounds but the last, whose links `counts` and `links` give."""
        settings, pairs = self._settings, self._grid.pairs
        self._jumps = JumpModel(), JumpModel()
        self._nulls = [np.full(len(uses), settings.null_odds, np.float32) for uses in self._uses]
        ids = (own[words] for own, words in zip(self._ids, pairs, strict=True))
        self._prior = prior(*ids) if prior else np.ones(len(pairs[0]), np.float32)
        self._ratios = np.append(self._prior, np.float32(0))
        rounds = settings.bag_rounds + settings.hmm_rounds
        for number in range(rounds - 1):
            counts = self._expect(in_order=number >= settings.bag_rounds)
            # A rare word would claim whatever its line leaves unexplained, and then be its own
            # witness. So each pair is judged by the other lines, until the last round.
            left_out = settings.left_out * (number < rounds - 2)
            self._maximise(counts, left_out * counts / self._grid.meetings)

    def counts(self) -> Sparse:
        """[words, other words]: how often each two are expected to be linked."""
        counts = self._expect(in_order=True)
        rows, columns = (own[words] for own, words in zip(self._ids, self._grid.pairs, strict=True))
        height, width = (len(side.words) for side in self._whole)
        kept = (counts > _LEAST_COUNT) & (rows < height) & (columns < width)
        return Sparse((counts[kept], (rows[kept], columns[kept])), shape=(height, width))

    def links(self) -> list[list[tuple[int, int]]]:
        """For every line, the places of the words that translate each other."""
        found: list[list[tuple[int, int]]] = [[] for _ in range(self._whole[0].sentences)]
        for batch, (forward, backward) in self._posteriors(in_order=True):
            rows, ours, theirs = np.nonzero(forward + backward > 2 * _LINK_FROM)
            for line, *link in np.c_[self.lines[batch.lines[rows]], ours, theirs].tolist():
                found[line].append(tuple(link))
        return found

    def _posteriors(self, in_order: bool) -> Iterator[tuple[Batch, list[np.ndarray]]]:
        """For each side's words in turn, [lines, places, other places] of where they come from."""
        for batch in self._grid.batches:
            ratios, found = self._ratios.take(batch.pairs), []
            for side, axes in enumerate([(1, 0, 2), (2, 0, 1)]):
                emissions = np.ascontiguousarray(ratios.transpose(axes))
                nulls, is_place = self._nulls[side][batch.words[side].T], batch.is_word[1 - side]
                if in_order:
                    is_word = batch.is_word[side].T
                    own = self._jumps[side].posteriors(emissions, nulls, is_word, is_place)
                else:
                    nulls *= is_place.sum(axis=1)
                    own = emissions / (emissions.sum(axis=2) + nulls)[:, :, None]
                found.append(own.transpose(np.argsort(axes)))
            yield batch, found

    def _expect(self, in_order: bool) -> np.ndarray:
        """Each word pair's links. The jumps, and each word's odds of no link, are learnt too."""
        counts = np.zeros(len(self._ratios), np.float32)
        linked = [np.zeros(len(uses)) for uses in self._uses]
        for batch, both in self._posteriors(in_order):
            np.add.at(counts, batch.pairs.ravel(), np.sqrt(both[0] * both[1]).ravel())
            for side, own in enumerate(both):
                np.add.at(linked[side], batch.words[side].ravel(), own.sum(axis=2 - side).ravel())
        for side, uses in enumerate(self._uses):
            unlinked = (uses - linked[side]).clip(min=0)
            usual = unlinked.sum() / uses.sum() + _LEAST_COUNT
            rates = (unlinked / usual + _USUAL_NULLS) / (uses + _USUAL_NULLS)
            self._nulls[side] = (self._settings.null_odds * rates).astype(np.float32)
            if in_order:
                self._jumps[side].update()
        return counts[:-1]

    def _maximise(self, counts: np.ndarray, left_out: np.ndarray) -> None:
        pairs, smoothing = self._grid.pairs, self._settings.smoothing
        totals = [np.bincount(w, counts, len(u)) for w, u in zip(pairs, self._uses, strict=True)]
        views = [(totals, counts)]
        for stems in self._stems:
            shared = [np.bincount(c, own)[c] for c, own in zip(stems.words, totals, strict=True)]
            together = np.bincount(stems.pairs, counts).astype(np.float32)
            views.append((shared, together.take(stems.pairs)))
        logarithms = np.zeros_like(counts)
        for own, together in views:
            scales = [(1 / (total + smoothing)).astype(np.float32) for total in own]
            ours, theirs = (scale.take(words) for scale, words in zip(scales, pairs, strict=True))
            seen = (together - left_out).clip(min=0) * ours * theirs * counts.sum()
            unseen = 1 - (1 - smoothing * ours) * (1 - smoothing * theirs)
            logarithms += np.log(seen + unseen * self._prior + _LEAST_RATIO)
        self._ratios[:-1] = np.exp(logarithms / len(views))


def _compact(lines: Corpus) -> tuple[np.ndarray, Corpus]:
    """The lines with only their own words listed, and the ids that those had."""
    is_used = np.bincount(lines.tokens, minlength=len(lines.words) + 1) > 0
    is_used[-1] = True
    ids = np.flatnonzero(is_used)
    tokens = (is_used.cumsum(dtype=np.int32) - 1)[lines.tokens]
    return ids, replace(lines, words=[lines.words[word] for word in ids[:-1]], tokens=tokens)
