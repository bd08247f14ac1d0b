"""Uncertainty over queries. The draws are seeded, so a score always gets the same interval."""

import numpy as np

RESAMPLES = 10_000


def percent(values: np.ndarray | float) -> float:
    """The mean, in per cent."""
    return round(100 * float(np.mean(values)), 2)


def bootstrap_interval(values: np.ndarray) -> list[float]:
    """The 95% percentile interval of the mean, in per cent."""
    # Resampling queries is drawing how often each distinct value occurs, which needs less memory.
    distinct, counts = np.unique(values, return_counts=True)
    draws = np.random.default_rng(0).multinomial(len(values), counts / len(values), RESAMPLES)
    return [percent(end) for end in np.quantile(draws @ distinct / len(values), [0.025, 0.975])]


def paired_p_value(first: np.ndarray, second: np.ndarray) -> float:
    """Two-sided approximate randomisation: swap each query's two scores at random."""
    differences = np.asarray(first, dtype=float) - second
    sizes, counts = np.unique(np.abs(differences), return_counts=True)
    positive = np.random.default_rng(0).binomial(counts, 0.5, (RESAMPLES, len(counts)))
    sums = (2 * positive - counts) @ sizes
    return float((1 + (np.abs(sums) >= abs(differences.sum()) - 1e-9).sum()) / (1 + RESAMPLES))
