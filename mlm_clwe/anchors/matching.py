"""One round of matching: weigh all the evidence for every two frequent words, then pair them."""

import numpy as np
import torch
from scipy import sparse
from sklearn.preprocessing import normalize
from torch import Tensor

from mlm_clwe.anchors.profiles import Profiles
from mlm_clwe.anchors.shared_space import Links, context_vectors, correlate
from mlm_clwe.anchors.sparse import Sparse, add_products
from mlm_clwe.anchors.spelling import (
    Letters,
    foreign_letters,
    learn_letters,
    ngram_vectors,
    skeletons,
)

# Other languages offer more candidates than the hub has words, as they may inflect more.
CANDIDATES_PER_WORD = 1.5

PAIRED_CONTEXTS = 0.6
SHARED_VECTORS = 0.2
SIMILAR_CONTEXTS = 0.15
PAIRED_RELATIVES = 0.05
FREQUENCY_GAP = 0.01
DENSE_FROM = 600  # words; with fewer pairs a linear map would only memorise them
SPARSE_TO = 100000
FOLDS = 1
DIMENSIONS = 256

TEMPERATURE = 0.03
BALANCING_ROUNDS = 10
MIN_WEIGHT = 0.1
PARTNERS = 2

NO_PAIRS = np.empty((0, 2), np.int64)


def soft_matches(scores: Tensor) -> Links:
    """Each row's likely partners in a soft one-to-one matching (Sinkhorn). Overwrites `scores`."""
    # The floor keeps the kernel clear of denormal numbers, which are slow.
    kernel = scores.sub_(scores.amax(1, keepdim=True)).div_(TEMPERATURE).clamp_(min=-40).exp_()
    columns = kernel.new_ones(kernel.shape[1])
    for _ in range(BALANCING_ROUNDS):
        columns = 1 / ((1 / (kernel @ columns)) @ kernel)
    totals = kernel @ columns
    weights, partners = kernel.mul_(columns).topk(min(PARTNERS, len(columns)))
    weights = (weights / totals[:, None]).clamp(max=1).cpu().numpy().ravel()
    words = np.arange(len(kernel)).repeat(partners.shape[1])
    links = Links(np.stack([words, partners.cpu().numpy().ravel()], axis=1), weights)
    return links.where(weights >= MIN_WEIGHT)


class Matcher:
    """Improves the word pairs between the hub and one other language."""

    def __init__(
        self,
        hub: Profiles,
        other: Profiles,
        spelling: float,
        known: np.ndarray = NO_PAIRS,
        rejected: np.ndarray = NO_PAIRS,
    ) -> None:
        self.hub, self.other = hub, other
        self.spelling = spelling
        self.known, self.rejected = known, rejected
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
        rows = min(words, self.hub.contexts)
        columns = min(int(words * CANDIDATES_PER_WORD), self.other.contexts)
        scores = self.hub.log_frequencies[:rows, None] - self.other.log_frequencies[:columns]
        scores.abs_().mul_(-FREQUENCY_GAP)
        paired = links.where((links.pairs < (self.hub.contexts, self.other.contexts)).all(axis=1))
        if len(paired.pairs):
            if rows <= SPARSE_TO:
                self._add_paired_contexts(scores, paired)
            self._add_paired_relatives(scores, paired)
            if words >= DENSE_FROM:
                self._add_shared_space(scores, links)
        if self.spelling:
            self.read_letters(links)
            spelt = ngram_vectors(self.skeletons[0][:rows] + self.transliterated(columns))
            add_products(scores, spelt[:rows], spelt[rows:], self.spelling)
        for pairs, bonus in ((self.known, 1.0), (self.rejected, -1.0)):
            inside = pairs[(pairs < (rows, columns)).all(axis=1)]
            scores[inside[:, 0], inside[:, 1]] += bonus
        return self.with_known(soft_matches(scores))

    def with_known(self, links: Links) -> Links:
        """`links` and the user's pairs, each once, the most confident first."""
        pairs = np.concatenate([self.known, links.pairs])
        weights = np.concatenate([np.ones(len(self.known), np.float32), links.weights])
        first = np.sort(np.unique(pairs, axis=0, return_index=True)[1])
        return Links(pairs, weights).where(first[np.argsort(-weights[first], kind="stable")])

    def _add_paired_contexts(self, scores: Tensor, links: Links) -> None:
        """The cosine of two profiles, over the context words that have a partner."""
        scale = sparse.diags_array(np.sqrt(links.weights))

        def restricted(profiles: Profiles, side: int) -> Sparse:
            count, contexts = scores.shape[side], links.pairs[:, side]
            blocks = [block[:count][:, contexts] @ scale for block in profiles.blocks.values()]
            return normalize(sparse.hstack(blocks, format="csr"), copy=False)

        add_products(scores, restricted(self.hub, 0), restricted(self.other, 1), PAIRED_CONTEXTS)

    def _add_paired_relatives(self, scores: Tensor, links: Links) -> None:
        """If `dog` is `hund`, then `dogs` may well be `hunde`."""
        ours = self.hub.relatives[: scores.shape[0]][:, links.pairs[:, 0]]
        theirs = self.other.relatives[: scores.shape[1]][:, links.pairs[:, 1]]
        support = (ours @ sparse.diags_array(links.weights) @ theirs.T).tocoo()
        bonus = torch.from_numpy(PAIRED_RELATIVES * np.minimum(support.data, 1)).to(scores)
        scores[support.row, support.col] += bonus

    def _add_shared_space(self, scores: Tensor, links: Links) -> None:
        rows, columns = scores.shape
        ours, theirs = correlate([self.hub.vectors, self.other.vectors], [links], DIMENSIONS)
        if FOLDS > 1:
            fold = np.random.default_rng(len(links.pairs)).integers(FOLDS, size=len(ours))
            for k in range(FOLDS):
                at = np.flatnonzero(fold[:rows] == k)
                a, b = correlate(
                    [self.hub.vectors, self.other.vectors],
                    [links.where(fold[links.pairs[:, 0]] != k)],
                    DIMENSIONS,
                )
                scores[at] += SHARED_VECTORS * a[at] @ b[:columns].T
        else:
            scores.addmm_(ours[:rows], theirs[:columns].T, alpha=SHARED_VECTORS)
        scores.addmm_(
            context_vectors(self.hub, ours, rows),
            context_vectors(self.other, theirs, columns).T,
            alpha=SIMILAR_CONTEXTS,
        )
