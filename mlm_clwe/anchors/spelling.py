"""Spelling as evidence across languages, with letters of another script learnt from word pairs."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Indel
from sklearn.feature_extraction.text import TfidfTransformer

from mlm_clwe.tensors import Sparse
from mlm_clwe.text.ngrams import ngram_counts

Letters = dict[int, str]  # a table for `str.translate`

FOREIGN_SHARE = 0.02  # a letter is foreign if the hub uses it this much less often
MIN_LENGTH = 4  # shorter words are seldom borrowed
COMPARED_LETTERS = 7  # further on, two spellings have drifted out of step
MIN_EVIDENCE = 0.5  # standard deviations above chance
NGRAMS = (2, 3)


def skeletons(words: Sequence[str]) -> list[str]:
    """The words without their accents, which loans seldom keep."""
    decomposed = (unicodedata.normalize("NFD", word) for word in words)
    return ["".join(c for c in word if not unicodedata.combining(c)) or word for word in decomposed]


def tf_idf(counts: Sparse) -> Sparse:
    """Unit rows in which rare columns weigh most. Overwrites `counts`."""
    counts.sum_duplicates()
    return Sparse(TfidfTransformer().fit_transform(counts))


def ngram_vectors(words: Sequence[str]) -> Sparse:
    return tf_idf(ngram_counts(words, NGRAMS))


def foreign_letters(hub: Sequence[str], other: Sequence[str]) -> set[str]:
    """Letters of `other` that `hub` all but lacks."""
    ours, theirs = Counter("".join(hub)), Counter("".join(other))
    scale = FOREIGN_SHARE * ours.total() / theirs.total()
    return {c for c, count in theirs.items() if c.isalnum() and ours[c] < scale * count}


def learn_letters(
    pairs: Sequence[tuple[str, str, float]], foreign: set[str], previous: Letters
) -> Letters:
    """Read each foreign letter as the hub's letter that stands opposite it most above chance.

    `pairs` are (hub word, other word, weight). Those that look alike under the `previous` table
    count most, so names and loans take over from round to round.
    """
    opposite: dict[tuple[str, str], float] = defaultdict(float)
    for ours, theirs, weight in pairs:
        if min(len(ours), len(theirs)) >= MIN_LENGTH and not foreign.isdisjoint(theirs):
            likeness = Indel.normalized_similarity(ours, theirs.translate(previous))
            for letters in zip(theirs[:COMPARED_LETTERS], ours, strict=False):
                opposite[letters] += weight * (0.1 + likeness) ** 2
    if not opposite:
        return {}
    (sources, rows), (targets, columns) = (
        np.unique(side, return_inverse=True) for side in zip(*opposite, strict=True)
    )
    observed = Sparse((list(opposite.values()), (rows, columns))).toarray()
    observed *= len(pairs) / observed.sum()
    expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / observed.sum()
    evidence = (observed - expected) / np.sqrt(expected + 1)
    return {
        ord(letter): str(targets[row.argmax()])
        for letter, row in zip(sources, evidence, strict=True)
        if letter in foreign and row.max() > MIN_EVIDENCE
    }
