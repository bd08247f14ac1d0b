"""How one language uses its frequent words, in terms that should survive translation."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.embeddings import Embeddings

WORDS = 5000  # of each language, that may be translations
MAX_TOKENS = 1_500_000

_COMMON_WORDS, _STRONG_PAIRS = 1000, 5


class Usage(NamedTuple):
    """Measured on a sample that is spread over the corpus."""

    corpus: Corpus
    sentences: sparse.csr_array  # [sentences, words]: 1 where the sentence holds the word
    position_features: list[np.ndarray]  # each with a value for every word
    is_running_text: bool  # some words go together far more often than by chance


def surprise(seen: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """The signed root of the log-likelihood ratio G² (Dunning, 1993): about normal by chance."""
    expected = expected + 1e-6
    strength = 2 * (seen * np.log(np.maximum(seen, 1e-6) / expected) - seen + expected)
    return np.sign(seen - expected) * np.sqrt(strength.clip(min=0))


def associations(sentences: sparse.csr_array) -> np.ndarray:
    """[words, words]: how much more, or less, two words share sentences than by chance."""
    seen = (sentences.T @ sentences).toarray()
    np.fill_diagonal(seen, 0)
    totals = seen.sum(axis=1)
    expected = np.outer(totals, totals / max(totals.sum(), 1))
    signed = surprise(seen, expected)
    np.fill_diagonal(signed, 0)
    return signed


def _is_running_text(sentences: sparse.csr_array) -> bool:
    strengths = np.triu(associations(sentences))
    # In shuffled text they are about normal, and the largest of n is about the root of 2 log n.
    by_chance = np.sqrt(2 * np.log(strengths.size / 2 + 1))
    return bool((strengths > by_chance).sum() >= _STRONG_PAIRS)


def text_usage(embeddings: Embeddings, corpus: Corpus) -> Usage:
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
    common = np.flatnonzero(has_letters(embeddings.words[:_COMMON_WORDS]))
    features = [total / np.maximum(counts, 1) for total in totals]
    return Usage(corpus, holders, features, _is_running_text(holders[:, common]))


def has_letters(words: Sequence[str]) -> np.ndarray:
    return np.array([any(map(str.isalpha, word)) for word in words], bool)
