"""Weigh all the evidence for every two frequent words of two languages."""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from mlm_clwe.anchors.anchors import NO_PAIRS, Anchors
from mlm_clwe.anchors.comparison import Comparison, Weights
from mlm_clwe.anchors.links import Links
from mlm_clwe.anchors.names import Names, find_names
from mlm_clwe.anchors.profiles import Distribution
from mlm_clwe.anchors.settings import AnchorSettings
from mlm_clwe.anchors.spelling import ngram_vectors
from mlm_clwe.tensors import Sparse


class Matcher:
    """Scores word pairs between the hub and one other language, under the user's answers."""

    def __init__(
        self, hub: Distribution, other: Distribution, settings: AnchorSettings, given: Anchors
    ) -> None:
        self.sides, self.settings = (hub, other), settings
        self.known, self.rejected = (
            self.to_rows(Links.certain(part.get(other.corpus.language, NO_PAIRS)))
            for part in (given.known, given.rejected)
        )
        self.aligned = self.to_rows(given.aligned_links(other.corpus.language))

    def to_rows(self, links: Links) -> Links:
        """From ids to rows of the heads. Pairs outside those are left out."""
        columns = list(zip(self.sides, links.pairs.T, strict=True))
        inside = np.logical_and(*(np.isin(ids, side.head) for side, ids in columns))
        rows = np.stack([np.searchsorted(side.head, ids) for side, ids in columns], axis=1)
        return Links(rows, links.weights).where(inside)

    def to_ids(self, links: Links) -> Links:
        ids = [side.head[rows] for side, rows in zip(self.sides, links.pairs.T, strict=True)]
        return Links(np.stack(ids, axis=1), links.weights)

    @cached_property
    def names(self) -> Names:
        return find_names(*self.sides, self.settings)

    def frequency_shift(self, links: Links) -> Tensor:
        """How much commoner the hub's words are than their partners, as a logarithm."""
        ids = self.to_ids(links).pairs
        gaps = self.sides[0].log_frequencies[ids[:, 0]] - self.sides[1].log_frequencies[ids[:, 1]]
        weights = links.scale(gaps).square()
        return gaps @ weights / weights.sum()

    def scores(self, links: Links, words: int, is_late: bool) -> Tensor:
        """For the hub's `words` most frequent words and their candidates, given the pairs so far.

        Early rounds do without shared n-grams, which would pair false friends for good, and without
        the mapped profiles, which would keep the first wrong pairs.
        """
        (hub, other), settings = self.sides, self.settings
        # A matching is only one-to-one if neither side has many more words than the other.
        rows = min(words, len(hub.head), round(settings.candidates * len(other.head)))
        columns = min(round(settings.candidates * rows), len(other.head))
        ours, theirs = hub.head[:rows], other.head[:columns]

        weights = Weights(
            settings.paired_contexts, settings.similar_contexts, settings.mapped_profiles * is_late
        )
        comparison = Comparison(self.sides, links, weights, settings)
        left = comparison.features(0, hub.profiles.first(rows))
        scores = (left.T @ comparison.features(1, other.profiles.first(columns))).float()
        if is_late and settings.spelling:
            self._add_cognates(scores, links)
        frequencies = hub.log_frequencies[ours] - self.frequency_shift(links)
        for own, others, penalty in (
            (frequencies, other.log_frequencies[theirs], settings.frequency_gap),
            (hub.burstiness[ours], other.burstiness[theirs], settings.burstiness_gap),
        ):
            scores.sub_((own[:, None] - others).abs_(), alpha=penalty)
        bonuses = [(self.known, 1.0), (self.rejected, -1.0), (self.aligned, settings.aligned_bonus)]
        bonuses += [(self.names.candidates, settings.name_sound)] if settings.spelling else []
        for given, bonus in bonuses:
            pairs, shares = given.within(rows, columns)
            scores[pairs[:, 0], pairs[:, 1]] += bonus * torch.from_numpy(shares).to(scores)
        return scores

    @cached_property
    def _ngrams(self) -> tuple[Sparse, Sparse]:
        ngrams = ngram_vectors([side.sounds[word] for side in self.sides for word in side.head])
        return ngrams[: len(self.sides[0].head)], ngrams[len(self.sides[0].head) :]

    def _add_cognates(self, scores: Tensor, links: Links) -> None:
        (ours, theirs), settings = self._ngrams, self.settings
        # A copied name or quotation is no sign that the languages share other words.
        hub, other = self.sides
        links = links.where(np.array([hub.words[a] != other.words[b] for a, b in links.pairs]))
        cosines = ours[links.pairs[:, 0]].multiply(theirs[links.pairs[:, 1]]).sum(axis=1)
        weight = cosines @ links.weights / (links.weights.sum() + 1e-9) - settings.chance_spelling
        if weight > 0:
            alike = (ours[: scores.shape[0]] @ theirs[: scores.shape[1]].T).toarray()
            scores.add_(torch.from_numpy(alike).to(scores), alpha=min(weight, settings.spelling))

    def _beside_aligned(self, links: Links) -> Links:
        """A guess counts only as far as translated lines leave its words unexplained."""
        weights = links.weights.copy()
        for side, rows, linked in zip(self.sides, links.pairs.T, self.aligned.pairs.T, strict=True):
            explained = np.bincount(linked, self.aligned.weights, len(side.head)).clip(max=1)
            weights *= 1 - explained[rows]
        return Links(links.pairs, weights)

    def obeying(self, links: Links) -> Links:
        """With the aligned pairs and the user's right ones, and without the wrong ones."""
        if len(self.aligned.pairs):
            links = self.aligned.union(self._beside_aligned(links))
        barred = set(map(tuple, self.rejected.pairs.tolist()))
        allowed = np.array([tuple(pair) not in barred for pair in links.pairs.tolist()], bool)
        return self.known.union(links.where(allowed))
