"""Finding the stretches of two matching texts that do not translate each other.

A line should fit its partner better than the partner's neighbours do, in length (Gale and Church,
1993) and in words. Which words go together is learnt from the other half of the lines.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from mlm_clwe.text.ngrams import listed_unit_counts

_OFFSETS = np.array([0, 1, -1, 2, -2, 3, -3])
_STEM_LETTERS, _FOLD_LINES, _LEARNT_LINES = 4, 16, 5000
_LEAST_DICE, _MOST_LENGTH_GAP = 0.1, 1.0
_FIT_RATES = 0.5, 0.9  # the bounds on how often a true translation is taken to fit best
_EVIDENCE = 12.0  # log odds, beyond the log of the lines, that a stretch must have against it
_FIRST_LINES = 30


class Slip(NamedTuple):
    lines: range
    offset: int
    """How many lines later the second text has the translations; 0 if that is not known."""


def find_slips(ours: Sequence[Sequence[str]], theirs: Sequence[Sequence[str]]) -> list[Slip]:
    """Of tokenised lines, none of them empty."""
    if len(ours) < 2 * _FOLD_LINES:
        return []
    rivals = (np.arange(len(ours))[:, None] + _OFFSETS) % len(ours)
    scores = sum(_weighed(kind(ours, theirs, rivals)) for kind in (_by_length, _by_words))
    assert isinstance(scores, np.ndarray)
    # Lines that cannot be told apart, as in a list, are no evidence against the match.
    best = _OFFSETS[scores.argmax(axis=1)]
    is_lost = _lost(best == 0, _FIT_RATES[0])
    if not is_lost.all():
        is_lost = _lost(best == 0, np.clip((best == 0)[~is_lost].mean(), *_FIT_RATES))
    slips = []
    for start, stop in np.flatnonzero(np.diff(np.r_[False, is_lost, False])).reshape(-1, 2):
        offsets, counts = np.unique(best[start:stop][:_FIRST_LINES], return_counts=True)
        is_plain = 2 * counts.max() > counts.sum()
        slips.append(Slip(range(start, stop), int(offsets[counts.argmax()] * is_plain)))
    return slips


def _by_length(
    ours: Sequence[Sequence[str]], theirs: Sequence[Sequence[str]], rivals: np.ndarray
) -> np.ndarray:
    first, second = (np.log([sum(map(len, line)) for line in side]) for side in (ours, theirs))
    gaps = first[:, None] - second[rivals] - (first.mean() - second.mean())
    return -np.abs(gaps).clip(max=_MOST_LENGTH_GAP)


def _by_words(
    ours: Sequence[Sequence[str]], theirs: Sequence[Sequence[str]], rivals: np.ndarray
) -> np.ndarray:
    first, second = _stems(ours), _stems(theirs)
    scores, folds = np.zeros(rivals.shape), np.arange(len(ours)) // _FOLD_LINES % 2
    rarity = diags_array(np.log(len(ours) / second.sum(axis=0)))
    targets = _unit(second @ rarity)
    for fold in (0, 1):
        learnt, tested = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        learnt = learnt[:: len(learnt) // _LEARNT_LINES + 1]
        dice = (first[learnt].T @ second[learnt]).tocoo()
        uses = first[learnt].sum(axis=0)[dice.row] + second[learnt].sum(axis=0)[dice.col]
        dice.data = 2 * (dice.data - 1) / uses  # one meeting is chance
        dice.data = dice.data**2 * (dice.data > _LEAST_DICE)
        dice.eliminate_zeros()
        expected = _unit(first[tested] @ dice.tocsr() @ rarity)
        for column, lines in enumerate(rivals[tested].T):
            scores[tested, column] = (expected * targets[lines]).sum(axis=1)
    return scores


def _stems(lines: Sequence[Sequence[str]]) -> csr_array:
    return listed_unit_counts([sorted({word[:_STEM_LETTERS] for word in line}) for line in lines])


def _unit(rows: csr_array) -> csr_array:
    return csr_array(diags_array(1 / np.sqrt((rows * rows).sum(axis=1) + 1e-9)) @ rows)


def _weighed(scores: np.ndarray) -> np.ndarray:
    """By how well the score tells one offset from the rest, as a linear discriminant does."""
    means = scores.mean(axis=0)
    return scores * (means.max() - np.median(means)) / (scores.var(axis=1).mean() + 1e-9)


def _lost(fits: np.ndarray, rate: float) -> np.ndarray:
    """The lines that fit only by chance, by Viterbi's algorithm over those two states."""
    chance, switch = 1 / len(_OFFSETS), (_EVIDENCE + np.log(len(fits))) / 2
    evidence = np.log(np.where(fits, chance / rate, (1 - chance) / (1 - rate)))
    lead, leads = -switch, []  # of the best path that is lost here over the best that is not
    for own in evidence.tolist():
        lead = min(max(lead, -switch), switch) + own
        leads.append(lead)
    is_lost, state = np.zeros(len(fits), bool), False
    for line in reversed(range(len(fits))):
        is_lost[line] = state = leads[line] > (-switch if state else switch)
    return is_lost
