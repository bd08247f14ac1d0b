"""Telling the sentences of another corpus's language from a corpus's own, by their words.

A word's evidence is the log of how much commoner it is in the other corpus. It is near zero for
the words that two languages share, so a close relative loses only what is plainly not its own.
"""

from itertools import repeat

import numpy as np
from scipy.sparse import csr_array

from mlm_clwe.corpus.tokenising import TokenisedBlock

_ROUNDS = 8
_COMMON_RATE = 1 / 2000
_PRIOR_COUNT = 2  # in the smaller text; a rare word is weak evidence
# In nats: for each word of a sentence, and for all of them.
_MEAN_EVIDENCE, _TOTAL_EVIDENCE = 1.0, 5.0
# For each word of a line's foreign part, which counts as the corpus's own text too.
_PART_EVIDENCE = 0.15
_MIN_PART_WORDS = 3


class OtherLanguage:
    """Learnt from a sample of each corpus, either of which may hold the other's language."""

    def __init__(self, own: TokenisedBlock, other: TokenisedBlock) -> None:
        rows = {word: row for row, word in enumerate(dict.fromkeys([*own.words, *other.words]))}
        # Numbers and punctuation belong to no language.
        is_word = np.array([word[0].isalpha() or word[-1].isalpha() for word in rows], bool)
        ours, theirs = (_bags(sample, rows, is_word) for sample in (own, other))
        evidence = _evidence(_own_counts(ours, theirs), _own_counts(theirs, ours))
        evidence[~is_word] = np.nan
        self._evidence = dict(zip(rows, evidence.tolist(), strict=True))

    def find(self, block: TokenisedBlock) -> np.ndarray:
        """The sentences that are in the other language."""
        evidence, is_word = self._of_tokens(block)
        total = block.sums(evidence)
        return (total > _TOTAL_EVIDENCE) & (total > _MEAN_EVIDENCE * block.sums(is_word))

    def find_halves(self, block: TokenisedBlock) -> np.ndarray:
        """The sentences that start in one language and end in the other, in the commoner order."""
        evidence, is_word = self._of_tokens(block)
        thirds = 3 * block.positions() // block.lengths.repeat(block.lengths)
        first, last = (
            block.sums(evidence * part) / np.maximum(block.sums(is_word * part), _MIN_PART_WORDS)
            for part in (thirds == 0, thirds == 2)
        )
        orders = [
            (theirs > _PART_EVIDENCE) & (ours < -_MEAN_EVIDENCE)
            for theirs, ours in ((first, last), (last, first))
        ]
        return max(orders, key=np.count_nonzero)

    def _of_tokens(self, block: TokenisedBlock) -> tuple[np.ndarray, np.ndarray]:
        evidence = np.fromiter(map(self._evidence.get, block.words, repeat(0.0)), float)
        return np.nan_to_num(evidence)[block.tokens], np.isfinite(evidence)[block.tokens] * 1.0


def _bags(sample: TokenisedBlock, rows: dict[str, int], is_word: np.ndarray) -> csr_array:
    """A row for each sentence, which counts its words."""
    ids = np.fromiter(map(rows.__getitem__, sample.words), np.int32)[sample.tokens]
    bounds = np.r_[0, sample.lengths.cumsum()]
    return csr_array((is_word[ids] * 1.0, ids, bounds), (len(sample.lengths), len(rows)))


def _own_counts(ours: csr_array, theirs: csr_array) -> np.ndarray:
    """The words of our sentences, less those that cluster with theirs.

    Only common words decide, as foreign lines may be on any subject.
    """
    whole, other = ours.sum(axis=0), theirs.sum(axis=0)
    is_common = (whole > _COMMON_RATE * whole.sum()) | (other > _COMMON_RATE * other.sum())
    suspects = np.zeros_like(whole)
    for _ in range(_ROUNDS):
        is_suspect = ours @ (_evidence(whole - suspects, other + suspects) * is_common) > 0
        suspects = is_suspect @ ours
    return whole - suspects


def _evidence(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    our_total, their_total = max(ours.sum(), 1), max(theirs.sum(), 1)
    prior = _PRIOR_COUNT / min(our_total, their_total)
    return np.log((theirs / their_total + prior) / (ours / our_total + prior))
