"""The chance that a candidate is a right translation: a logistic model of a few signs."""

from collections.abc import Mapping, Sequence

import numpy as np
from rapidfuzz.distance import Indel

from mlm_clwe.core.lookup import Candidates

# Fitted by scripts/calibrate_verdict.py.
WEIGHTS = {
    "lead": 0.44,
    "return_lead": 0.45,
    "cosine": 2.62,
    "vocabulary": 0.46,
    "rarity": -0.5,
    "frequency_gap": -0.74,
    "likeness": 3.92,
    "score": 3.53,
    "bias": -6.13,
}

_LARGE_LEAD = 0.1
_LARGE_VOCABULARY = 5000
_FULL_SCORE = 50.0
_CEILING = 0.99  # 1 is kept for the user's own pairs


def _likeness(word: str, other: str) -> float:
    """Above 0 for near spellings. A copy may be a name or a stray foreign word, so tells little."""
    return 0.0 if word == other else max(0.0, 2 * Indel.normalized_similarity(word, other) - 1)


def signs(
    found: Candidates,
    own_rows: np.ndarray,
    words: Sequence[str],
    targets: Sequence[str],
    score: float,
) -> dict[str, np.ndarray]:
    """An array of the shape of `found` for each sign. `score` is the verdict's, for the pair."""
    rarity, ones = np.log(own_rows[:, None] + 20), np.ones(found.rows.shape)
    rows = zip(words, found.rows.tolist(), strict=True)
    return {
        "lead": np.arcsinh(found.lead / _LARGE_LEAD),
        "return_lead": np.arcsinh(found.return_lead / _LARGE_LEAD),
        "cosine": found.cosines,
        # Among few words, cosines are high whether right or wrong.
        "vocabulary": np.log(min(len(targets), _LARGE_VOCABULARY)) * ones,
        "rarity": rarity * ones,
        "frequency_gap": abs(np.log(found.rows + 20) - rarity),
        "likeness": np.array([[_likeness(w, targets[row]) for row in each] for w, each in rows]),
        "score": np.clip(score / _FULL_SCORE, 0, 1) * ones,
        "bias": ones,
    }


def confidence(
    values: Mapping[str, np.ndarray], weights: Mapping[str, float] = WEIGHTS
) -> np.ndarray:
    logits = sum(weight * values[name] for name, weight in weights.items())
    return np.minimum(1 / (1 + np.exp(-logits)), _CEILING)
