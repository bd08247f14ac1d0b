"""How often words stand near each other."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array, vstack

from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.tensors import sparse_product

_BLOCK_SENTENCES = 200_000
_COMMON_WORDS = 200


def count_following(corpus: Corpus, distances: Iterable[int], size: int) -> csr_array:
    """[size, size]: how often a column's word stands so far after a row's, in one sentence."""
    distances, total = list(distances), csr_array((size, size), dtype=np.float32)
    for first in range(0, corpus.sentences, _BLOCK_SENTENCES):
        block = corpus.select(np.arange(first, min(first + _BLOCK_SENTENCES, corpus.sentences)))
        tokens, sentences, listed = block.tokens, block.sentence_numbers(), block.tokens < size
        pairs = [(tokens[:0], tokens[:0])]
        for distance in distances:
            together = sentences[distance:] == sentences[:-distance]
            together &= listed[distance:] & listed[:-distance]
            pairs.append((tokens[:-distance][together], tokens[distance:][together]))
        rows, columns = map(np.concatenate, zip(*pairs, strict=True))
        total += _tally(rows, columns, (size, size))
    return total


def _tally(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    """How often each place occurs. One NumPy sort replaces SciPy's sort of every row."""
    places, counts = np.unique(rows.astype(np.int64) << 32 | columns, return_counts=True)
    ends = np.searchsorted(places, np.arange(shape[0] + 1) << 32).astype(np.int32)
    return csr_array((counts.astype(np.float32), places.astype(np.int32), ends), shape)


def _presence(corpus: Corpus, length: int, shift: int = 0) -> csr_array:
    """[stretches, words]: 1 where a stretch of `length` tokens holds the word."""
    stretches = ((np.arange(len(corpus.tokens)) + shift) // length).astype(np.int32)
    shape = int(stretches[-1]) + 1, len(corpus.words) + 1
    return _tally(stretches, corpus.tokens, shape)[:, :-1].sign()


def count_in_stretches(corpus: Corpus, length: int) -> csr_array:
    """[words, words]: how many stretches hold both. They overlap by half and cross sentences."""
    presence = vstack([_presence(corpus, length, shift) for shift in (0, length // 2)], "csr")
    return sparse_product(presence.T.tocsr(), presence)


def continuity(corpus: Corpus) -> float:
    """How many times more uncommon words a sentence shares with the next than with any other."""
    sentences = (np.ones(len(corpus.tokens), bool), (corpus.sentence_numbers(), corpus.tokens))
    shape = corpus.sentences, len(corpus.words) + 1
    presence = csr_array(sentences, shape)[:, _COMMON_WORDS : corpus.size]
    holders = presence.sum(axis=0).astype(float)
    by_chance = holders @ (holders - 1) / corpus.sentences
    return float(((presence[1:] * presence[:-1]).sum() + 1) / (by_chance + 1))


def burstiness(corpus: Corpus, parts: int) -> np.ndarray:
    """For the vocabulary, the log of how many times fewer parts hold a word than by chance.

    Names and topic words come in bursts in every language, and grammar does not.
    """
    presence = _presence(corpus, max(len(corpus.tokens) // parts, 1))[:, : corpus.size]
    counts, parts = np.bincount(corpus.tokens, minlength=corpus.size), presence.shape[0]
    by_chance = -parts * np.expm1(-np.maximum(counts[: corpus.size], 1) / parts)
    return np.log(by_chance / np.maximum(presence.sum(axis=0), 1))
