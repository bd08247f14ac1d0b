"""The chance that a candidate is a right translation: a logistic model of a few signs."""

from collections.abc import Mapping, Sequence

import numpy as np
from rapidfuzz.distance import Indel

from mlm_clwe.run.lookup import Candidates

# Fitted by scripts/calibrate_verdict.py.
WEIGHTS = {
    "lead": 0.63,
    "lead_over_last_rival": 0.71,
    "return_lead": 0.35,
    "cosine": 1.71,
    "vocabulary": 0.52,
    "rarity": -0.26,
    "likeness": 1.39,
    "length_gap": -0.89,
    "stem": 0.27,
    "score": 2.93,
    "bias": -7.94,
}
RIVALS = 10  # the candidates that `signs` must see, however few are wanted

_LARGE_LEAD = 0.1
_LARGE_VOCABULARY = 5000
_SCORES = (20.0, 80.0)  # of the verdict: from a run that has failed to a good one
_CEILING = 0.99  # 1 is kept for the user's own pairs


def _spelling(word: str, candidate: str, rivals: Sequence[str]) -> tuple[float, float, bool]:
    # A copy may be a name or a stray foreign word, so it tells little.
    likeness = 0.0 if word == candidate else 2 * Indel.normalized_similarity(word, candidate) - 1
    # Of a word's forms, dictionaries list the one that the others extend.
    stem = any(rival != candidate and rival.startswith(candidate) for rival in rivals)
    return max(likeness, 0.0), max(len(word), 1) / max(len(candidate), 1), stem


def signs(
    found: Candidates,
    count: int,
    own_rows: np.ndarray,
    words: Sequence[str],
    targets: Sequence[str],
    score: float,
) -> dict[str, np.ndarray]:
    """Each sign for the first `count` candidates of each word. `score` is the verdict's."""
    spelt = [[targets[row] for row in rows] for rows in found.rows.tolist()]
    likeness, length_ratio, stem = np.array(
        [
            [_spelling(word, candidate, each[:RIVALS]) for candidate in each[:count]]
            for word, each in zip(words, spelt, strict=True)
        ]
    ).transpose(2, 0, 1)
    scores = found.scores.clip(min=-2)  # that of a zero vector is minus infinity
    over_last = scores[:, :count] - scores[:, :RIVALS][:, -1:]
    found = found.first(count)
    trust, ones = np.interp(score, _SCORES, (0, 1)), np.ones(found.rows.shape)
    return {
        # In a failed run, a clear winner is no more often right than any other.
        "lead": np.arcsinh(found.lead / _LARGE_LEAD) * trust**2,
        "lead_over_last_rival": np.arcsinh(over_last / _LARGE_LEAD),
        "return_lead": np.arcsinh(found.return_lead / _LARGE_LEAD),
        "cosine": found.cosines,
        # Among few words, cosines are high whether right or wrong.
        "vocabulary": np.log(min(len(targets), _LARGE_VOCABULARY)) * ones,
        "rarity": np.log(own_rows[:, None] + 20) * ones,
        "likeness": likeness,
        "length_gap": abs(np.log(length_ratio)),
        "stem": stem,
        "score": trust * ones,
        "bias": ones,
    }


def confidence(
    values: Mapping[str, np.ndarray], weights: Mapping[str, float] = WEIGHTS
) -> np.ndarray:
    logits = sum(weight * values[name] for name, weight in weights.items())
    return np.minimum(1 / (1 + np.exp(-logits)), _CEILING)
