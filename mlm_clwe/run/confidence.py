"""The chance that a candidate is a right translation: a logistic model of a few signs."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from mlm_clwe.embeddings import Embeddings, unit_rows
from mlm_clwe.run.lookup import Candidates, Language
from mlm_clwe.text.likeness import likeness

# Fitted by scripts/calibrate_verdict.py.
WEIGHTS = {
    "bias": -0.44,
    "copy": 0.65,
    "copy_gap": -1.72,
    "copy_rank": 0.49,
    "cosine": 0.51,
    "lead": 0.43,
    "lead_by_accuracy": 0.24,
    "lead_over_last_rival": 0.58,
    "return_lead": 0.91,
    "likeness": 2.05,
    "length_gap": -0.69,
    "stem": 0.33,
    "rarity": -2.16,
    "rank": 0.26,
    "target_rarity": -0.21,
    "more_targets": -0.09,
    "accuracy": 0.88,
    "unseen": 1.07,
    "strangeness": -5.03,
}
RIVALS = 10  # the candidates that `signs` must see, however few are wanted

_LARGE_LEAD, _LEAST_DEVIATION, _MOST_DEVIATIONS = 0.1, 0.05, 4
# The model goes no further than the runs that it was fitted on.
_ACCURACIES, _LARGE_VOCABULARY = (1, 85), 15_000
_LEAST_ODDS = -1.7  # below these, a lead would count against a candidate
_SAMPLED_ROWS = slice(0, 1000, 5)
_CEILING = 0.99  # 1 is kept for the user's own pairs


def stated_accuracy(pair: Mapping[str, Any]) -> float:
    """The verdict's estimate. Runs of version 0.1.0 hold a score, which rose with it."""
    if "accuracy" in pair:
        return pair["accuracy"]
    return float(np.interp(pair["evidence"]["score"], (30, 110), (3, 70)))


def usual_cosines(
    source: Embeddings, find: Callable[[np.ndarray, np.ndarray, int], Candidates]
) -> np.ndarray:
    """Of frequent words with their translations. Each method has a scale of its own."""
    rows = np.arange(len(source))[_SAMPLED_ROWS]
    return find(unit_rows(source.matrix[rows]), rows, 1).cosines[:, 0]


def is_extended(word: str, rivals: Sequence[str]) -> bool:
    """Of a word's forms, dictionaries list the one that the others extend."""
    return any(rival != word and rival.startswith(word) for rival in rivals)


def _spelling(word: str, candidate: str, rivals: Sequence[str]) -> tuple[bool, float, float, bool]:
    is_copy = word == candidate
    stem = is_extended(candidate, rivals)
    length_ratio = max(len(word), 1) / max(len(candidate), 1)
    return is_copy, 0.0 if is_copy else likeness(word, candidate), length_ratio, stem


def signs(
    found: Candidates,
    count: int,
    words: Sequence[str],
    source: Language,
    targets: Sequence[str],
    pair: Mapping[str, Any],
    usual: np.ndarray,
) -> dict[str, np.ndarray]:
    """Each sign for the first `count` candidates of each word. `pair` is the verdict."""
    spelt = [[targets[row] for row in rows] for rows in found.rows.tolist()]
    copy, alike, length_ratio, stem = np.array(
        [
            [_spelling(word, candidate, each[:RIVALS]) for candidate in each[:count]]
            for word, each in zip(words, spelt, strict=True)
        ]
    ).transpose(2, 0, 1)
    scores = found.scores.clip(min=-2)  # that of a zero vector is minus infinity
    over_last = scores[:, :count] - scores[:, :RIVALS][:, -1:]
    found, own = found.first(count), source.embeddings
    rows = np.array([[own.index.get(word, len(own))] for word in words])
    strangeness = np.array([[source.strangeness(word)] for word in words])
    sizes = [min(len(each), _LARGE_VOCABULARY) for each in (own, targets)]
    share = np.clip(stated_accuracy(pair), *_ACCURACIES) / 100
    odds, lead = np.log(share / (1 - share)), np.arcsinh(found.lead / _LARGE_LEAD)
    closeness = (found.cosines - usual.mean()) / max(usual.std(), _LEAST_DEVIATION)
    # Training draws a copy close, be it a name or a stray foreign word, so that proves nothing.
    other, unseen = 1 - copy, rows == len(own)
    rarer = np.log((found.rows + 20) / (rows + 20))
    rank = np.log(rows.clip(max=_LARGE_VOCABULARY) + 20)
    values = {
        "bias": 1.0,
        "copy": copy,
        # A name is seldom common, and as common in both texts; a stray `house` is neither.
        "copy_gap": copy * np.where(unseen, abs(rarer), rarer.clip(min=0)),
        "copy_rank": copy * rank,
        "cosine": closeness.clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS) * other,
        "lead": lead * other,
        "lead_by_accuracy": lead * other * max(odds, _LEAST_ODDS),
        "lead_over_last_rival": np.arcsinh(over_last / _LARGE_LEAD) * other,
        # In a failed run, mutual neighbours are no more often right than any others.
        "return_lead": np.arcsinh(found.return_lead / _LARGE_LEAD) * other * share,
        "likeness": alike,
        "length_gap": abs(np.log(length_ratio)),
        "stem": stem,
        "rarity": np.minimum(rows / sizes[0], 1),
        "rank": rank,
        "target_rarity": np.log(found.rows + 20),
        "more_targets": np.log(sizes[1] / sizes[0]).clip(-1, 1),
        "accuracy": odds,
        "unseen": unseen,
        "strangeness": strangeness,
    }
    return {name: np.broadcast_to(value, found.rows.shape) for name, value in values.items()}


def logistic(values: Mapping[str, Any], weights: Mapping[str, float]) -> np.ndarray:
    return 1 / (1 + np.exp(-sum(weight * values[name] for name, weight in weights.items())))


def confidence(values: Mapping[str, np.ndarray]) -> np.ndarray:
    return np.minimum(logistic(values, WEIGHTS), _CEILING)
