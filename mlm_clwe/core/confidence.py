"""The chance that a candidate is a right translation: a logistic model of a few signs."""

import numpy as np

from mlm_clwe.core.lookup import Candidates

WEIGHTS = {"lead": 8.0, "return_lead": 4.0, "rarity": -0.3, "bias": 1.0}


def signs(candidates: Candidates, own_rows: np.ndarray) -> dict[str, np.ndarray]:
    return {
        "lead": candidates.lead,
        "return_lead": candidates.return_lead,
        "rarity": np.log(own_rows[:, None] + 100),
        "bias": np.ones_like(candidates.lead),
    }


def confidence(candidates: Candidates, own_rows: np.ndarray) -> np.ndarray:
    logits = sum(WEIGHTS[name] * sign for name, sign in signs(candidates, own_rows).items())
    return 1 / (1 + np.exp(-logits))
