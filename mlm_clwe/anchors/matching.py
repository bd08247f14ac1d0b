"""One round of matching: weigh all the evidence for every two frequent words, then pair them."""

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from mlm_clwe.anchors.links import Links, soft_matches
from mlm_clwe.anchors.profiles import Profiles
from mlm_clwe.anchors.settings import AnchorSettings
from mlm_clwe.anchors.shared_space import context_vectors, correlate
from mlm_clwe.anchors.spelling import (
    Letters,
    foreign_letters,
    learn_letters,
    ngram_vectors,
    skeletons,
)
from mlm_clwe.tensors import Sparse, add_products

NO_PAIRS = np.empty((0, 2), np.int64)


class Matcher:
    """Improves the word pairs between the hub and one other language."""

    def __init__(
        self,
        hub: Profiles,
        other: Profiles,
        settings: AnchorSettings,
        known: np.ndarray = NO_PAIRS,
        rejected: np.ndarray = NO_PAIRS,
    ) -> None:
        self.hub, self.other = hub, other
        self.settings = settings
        self.known, self.rejected = Links.certain(known), Links.certain(rejected)
        self.skeletons = skeletons(hub.words), skeletons(other.words)
        self.foreign = foreign_letters(*self.skeletons)
        self.letters: Letters = {}

    def transliterated(self, count: int | None = None) -> list[str]:
        """The other language's words, in the hub's letters as far as those are learnt."""
        return [word.translate(self.letters) for word in self.skeletons[1][:count]]

    def read_letters(self, links: Links) -> None:
        ours, theirs = self.skeletons
        spelt = zip(links.pairs.tolist(), links.weights.tolist(), strict=True)
        pairs = [(ours[left], theirs[right], weight) for (left, right), weight in spelt]
        self.letters = learn_letters(pairs, self.foreign, self.letters)

    def improve(self, links: Links, words: int) -> Links:
        """Match the hub's `words` most frequent words anew, given the pairs so far."""
        # A matching is only one-to-one if neither side has many more words than the other.
        rows = min(words, self.hub.contexts, int(self.settings.candidates * self.other.contexts))
        columns = min(int(self.settings.candidates * rows), self.other.contexts)
        scores = self.hub.log_frequencies[:rows, None] - self.other.log_frequencies[:columns]
        scores.abs_().mul_(-self.settings.frequency_gap)
        self._add_paired_contexts(scores, links.within(self.hub.contexts, self.other.contexts))
        self._add_paired_relatives(scores, links)
        if rows >= self.settings.map_from:
            self._add_shared_space(scores, links)
        if self.settings.spelling:
            self.read_letters(links)
            spelt = ngram_vectors(self.skeletons[0][:rows] + self.transliterated(columns))
            add_products(scores, spelt[:rows], spelt[rows:], self.settings.spelling)
        for given, bonus in ((self.known, 1.0), (self.rejected, -1.0)):
            left, right = given.within(rows, columns).pairs.T
            scores[left, right] += bonus
        found = soft_matches(scores, self.settings)
        barred = set(map(tuple, self.rejected.pairs.tolist()))
        allowed = np.array([tuple(pair) not in barred for pair in found.pairs.tolist()])
        return self.known.union(found.where(allowed))

    def _add_paired_contexts(self, scores: Tensor, links: Links) -> None:
        """The cosine of two profiles, over the context words that have a partner."""
        (our_words, rows), (their_words, columns) = (
            np.unique(side, return_inverse=True) for side in links.pairs.T
        )
        partners = Sparse((links.weights, (rows.astype(np.int32), columns.astype(np.int32))))
        ours = _restricted(self.hub, scores.shape[0], our_words, partners.sum(axis=1))
        theirs = _restricted(self.other, scores.shape[1], their_words, partners.sum(axis=0))
        for left, right in zip(ours, theirs, strict=True):
            add_products(scores, left, right @ partners.T, self.settings.paired_contexts)

    def _add_paired_relatives(self, scores: Tensor, links: Links) -> None:
        """If `dog` is `hund`, then `dogs` may well be `hunde`."""
        ours = self.hub.relatives[: scores.shape[0]][:, links.pairs[:, 0]]
        theirs = self.other.relatives[: scores.shape[1]][:, links.pairs[:, 1]]
        support = (ours @ sparse.diags_array(links.weights) @ theirs.T).tocoo()
        bonus = torch.from_numpy(self.settings.paired_relatives * np.minimum(support.data, 1)).to(
            scores
        )
        scores[support.row, support.col] += bonus

    def _add_shared_space(self, scores: Tensor, links: Links) -> None:
        rows, columns = scores.shape
        ours, theirs = correlate([self.hub.vectors, self.other.vectors], [links], self.settings)
        scores.addmm_(ours[:rows], theirs[:columns].T, alpha=self.settings.mapped_profiles)
        scores.addmm_(
            context_vectors(self.hub, ours, rows, self.settings),
            context_vectors(self.other, theirs, columns, self.settings).T,
            alpha=self.settings.similar_contexts,
        )
        if self.hub.states is not None and self.other.states is not None:
            ours, theirs = correlate([self.hub.states, self.other.states], [links], self.settings)
            scores.addmm_(ours[:rows], theirs[:columns].T, alpha=self.settings.mapped_states)


def _restricted(
    profiles: Profiles, count: int, contexts: np.ndarray, weights: np.ndarray
) -> list[Sparse]:
    """The first `count` profiles on `contexts` alone, at length 1 under those contexts' weights."""
    blocks = [block[:count][:, contexts] for block in profiles.blocks.values()]
    scale = 1 / np.sqrt(sum(block.power(2) @ weights for block in blocks) + 1e-6)
    for block in blocks:
        block.data *= scale.repeat(np.diff(block.indptr))
    return blocks
