"""How one language uses its frequent words, in terms that should survive translation."""

from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse

from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.embeddings import Embeddings
from mlm_clwe.retrieval.csls import unit_tensor
from mlm_clwe.retrieval.topk import top_k
from mlm_clwe.tensors import strongest

WORDS = 5000  # of each language, that may be partners or translations
TESTED = 1000  # the most frequent words, whose translations are tested
PARTNERS, PLACES = 3, 10  # a word's best partners must translate into its translation's best
STRONG, SIGNIFICANT = 25.0, 15.0  # log-likelihood ratios (G²) that the two sides must reach
MAX_TOKENS = 1_500_000


class Usage(NamedTuple):
    """Associations are rows of (word, partner). A trait has a value for each word."""

    strong: np.ndarray  # the best few partners of the tested words
    significant: np.ndarray  # more partners, of all words
    lengths: np.ndarray  # a trait
    position_features: list[np.ndarray]  # traits; none without text


def _trait(values: np.ndarray) -> np.ndarray:
    """Ranks, less what frequency explains: any lexicon tends to pair words of like frequency."""
    _, places, ties = np.unique(values, return_inverse=True, return_counts=True)
    ranks = (ties.cumsum() - ties / 2)[places]
    trend = np.vander(np.log(np.arange(len(values)) + 10), 3)
    return ranks - trend @ np.linalg.lstsq(trend, ranks, rcond=None)[0]


def _lengths(embeddings: Embeddings) -> np.ndarray:
    return _trait(np.array([len(word) for word in embeddings.words[:WORDS]]))


def _associations(sentences: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
    """Words that share sentences far more often than their frequencies explain (Dunning, 1993)."""
    together = (sentences.T @ sentences).tocoo()
    distinct = together.row != together.col
    totals = np.bincount(together.row[distinct], together.data[distinct], sentences.shape[1])
    repeated = distinct & (together.data > 1)
    words, partners, seen = together.row[repeated], together.col[repeated], together.data[repeated]
    expected = totals[words] * totals[partners] / totals.sum()
    strength = 2 * (seen * np.log(seen / expected) - seen + expected) * (seen > expected)

    def best(kept: np.ndarray, count: int) -> np.ndarray:
        pairs = words[kept], partners[kept]
        return np.stack(pairs, axis=1)[strongest(*pairs, strength[kept], count)]

    strong = (strength > STRONG) & (words < TESTED)
    return best(strong, PARTNERS), best(strength > SIGNIFICANT, PLACES)


def text_usage(embeddings: Embeddings, corpus: Corpus) -> Usage:
    """From a sample of sentences that is spread over the corpus."""
    size = min(WORDS, len(embeddings))
    sample = corpus.sample(MAX_TOKENS)
    sentences, lengths = sample.sentence_numbers(), np.diff(sample.offsets)
    places = np.arange(len(sentences)) - sample.offsets[sentences]
    row_of = np.array([*(embeddings.index.get(word, size) for word in corpus.vocabulary), size])
    words = row_of[np.minimum(sample.tokens, corpus.size)]
    sentences, places, words = (array[words < size] for array in (sentences, places, words))

    cells = np.ones(len(words), np.float32), (sentences, words)
    holders = sparse.csr_array(cells, shape=(sample.sentences, size)).sign()
    counts = np.bincount(words, minlength=size)
    totals = [
        np.bincount(words, (places + 0.5) / lengths[sentences], size),  # how late it stands
        np.bincount(words, np.log(lengths[sentences]), size),  # how long its sentences are
        counts - holders.sum(axis=0),  # how often it comes again in a sentence
    ]
    traits = [_trait(total / np.maximum(counts, 1)) for total in totals]
    return Usage(*_associations(holders), _lengths(embeddings), traits)


def vector_usage(embeddings: Embeddings, device: torch.device) -> Usage:
    """Without the text, a word's nearest neighbours in its own language stand in as partners."""
    vectors = unit_tensor(embeddings.matrix[:WORDS], device)
    cosines, nearest = (part[:, 1:].cpu().numpy() for part in top_k(vectors, vectors, PLACES + 1))
    words, places = np.nonzero(cosines)  # a zero vector has no neighbours
    pairs = np.stack([words, nearest[words, places]], axis=1)
    return Usage(pairs[(words < TESTED) & (places < PARTNERS)], pairs, _lengths(embeddings), [])
