"""Signs that a lexicon is right, other than the cosines that training and mapping push up.

Even a failed run has close mutual neighbours, so cosines only choose the lexicon here. It is then
asked to predict two things about the other language, each against a lexicon made to be wrong.
"""

from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse

from mlm_clwe.core.embeddings import Embeddings
from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.retrieval.csls import search_both, unit_tensor
from mlm_clwe.retrieval.topk import top_k

WORDS = 5000  # of each language, that may be partners or translations
TESTED = 1000  # the most frequent words, whose translations are tested
PARTNERS, PLACES = 3, 10  # a word's best partners must translate into its translation's best
STRONG, SIGNIFICANT = 25.0, 15.0  # log-likelihood ratios (G²) that the two sides must reach
MAX_TOKENS = 1_500_000
RUNNERS_UP = 4
RANK_RATIO = 1.5
_BAND = 20  # words of about one frequency, among which the chance lexicon is shuffled


class Associations(NamedTuple):
    """The words that go with each frequent word, strongest first; -1 where there are no more."""

    strong: np.ndarray  # [TESTED, PARTNERS]
    significant: np.ndarray  # [WORDS, PLACES]


class Evidence(NamedTuple):
    """Shares are in per cent, and the mean of both directions."""

    associations: int  # strong ones, in the language that has fewer
    associations_kept: float
    associations_kept_by_chance: float
    frequencies_kept: float
    frequencies_kept_by_chance: float

    @property
    def score(self) -> float:
        """Points above chance in both tests. Frequency, no proof alone, gives half at most."""
        associations = self.associations_kept - self.associations_kept_by_chance
        frequencies = self.frequencies_kept - self.frequencies_kept_by_chance
        return associations + min(frequencies, associations)


def _sentence_matrix(embeddings: Embeddings, corpus: Corpus) -> sparse.csr_array:
    """Which of the frequent words stand in which sentence, of a sample spread over the corpus."""
    size = min(WORDS, len(embeddings))
    row_of = np.array([*(embeddings.index.get(word, size) for word in corpus.vocabulary), size])
    chosen = np.arange(0, corpus.sentences, max(1, len(corpus.tokens) / MAX_TOKENS)).astype(int)
    starts = np.asarray(corpus.offsets[chosen])
    lengths = corpus.offsets[chosen + 1] - starts
    positions = np.arange(lengths.sum()) + np.repeat(starts - lengths.cumsum() + lengths, lengths)
    words = row_of[np.minimum(corpus.tokens[positions], corpus.size)]
    sentences, frequent = np.repeat(np.arange(len(chosen)), lengths), words < size
    cells = (np.ones(frequent.sum(), np.float32), (sentences[frequent], words[frequent]))
    return sparse.csr_array(cells, shape=(len(chosen), size)).sign()


def text_associations(embeddings: Embeddings, corpus: Corpus) -> Associations:
    """Words that share sentences far more often than their frequencies explain (Dunning, 1993)."""
    sentences = _sentence_matrix(embeddings, corpus)
    size, together = sentences.shape[1], (sentences.T @ sentences).tocoo()
    distinct = together.row != together.col
    totals = np.bincount(together.row[distinct], together.data[distinct], size)
    repeated = distinct & (together.data > 1)
    words, partners, seen = together.row[repeated], together.col[repeated], together.data[repeated]
    expected = totals[words] * totals[partners] / totals.sum()
    strength = 2 * (seen * np.log(seen / expected) - seen + expected) * (seen > expected)

    def best(threshold: float, count: int) -> np.ndarray:
        order = np.flatnonzero(strength > threshold)
        order = order[np.lexsort((-strength[order], words[order]))]
        places = np.arange(len(order)) - np.searchsorted(words[order], words[order])
        order, places = order[places < count], places[places < count]
        table = np.full((size, count), -1)
        table[words[order], places] = partners[order]
        return table

    return Associations(best(STRONG, PARTNERS)[:TESTED], best(SIGNIFICANT, PLACES))


def vector_associations(embeddings: Embeddings, device: torch.device) -> Associations:
    """Without the text, a word's nearest neighbours in its own language stand in."""
    vectors = unit_tensor(embeddings.matrix[:WORDS], device)
    cosines, nearest = top_k(vectors, vectors, PLACES + 1)
    table = nearest.masked_fill(cosines == 0, -1)[:, 1:].cpu().numpy()
    return Associations(table[:TESTED, :PARTNERS], table)


def _associations_kept(own: Associations, other: Associations, lexicon: np.ndarray) -> float:
    words, places = np.nonzero(own.strong >= 0)
    translated = lexicon[own.strong[words, places], None]
    kept = (translated == other.significant[lexicon[words]]).any(axis=1)
    return 100 * kept.sum() / max(len(kept), 1)


def _frequencies_kept(candidates: np.ndarray) -> float:
    """The share of candidates that have about their source word's frequency rank."""
    ranks = np.arange(len(candidates))[:TESTED, None]
    close = abs(np.log((candidates[:TESTED] + 10) / (ranks + 10))) < np.log(RANK_RATIO)
    return 100 * close.sum() / max(close.size, 1)


def _shares(own: Associations, other: Associations, candidates: np.ndarray) -> list[float]:
    lexicon, random = candidates[:, 0], np.random.default_rng(0)
    shuffled = lexicon[np.argsort(np.arange(len(lexicon)) // _BAND + random.random(len(lexicon)))]
    return [
        _associations_kept(own, other, lexicon),
        _associations_kept(own, other, shuffled),
        _frequencies_kept(candidates[:, :1]),
        # Runners-up share whatever the vectors know of frequency, but are not the translation.
        _frequencies_kept(candidates[:, 1:]),
    ]


def gather_evidence(
    spaces: tuple[Embeddings, Embeddings],
    associations: tuple[Associations, Associations],
    device: torch.device,
) -> Evidence:
    source, target = (unit_tensor(space.matrix[:WORDS], device) for space in spaces)
    forth, back = (m.indices.cpu().numpy() for m in search_both(source, target, 1 + RUNNERS_UP))
    ours, theirs = associations
    shares = np.mean([_shares(ours, theirs, forth), _shares(theirs, ours, back)], axis=0)
    fewest = min(int((each.strong >= 0).sum()) for each in associations)
    return Evidence(fewest, *shares.round(1).tolist())
