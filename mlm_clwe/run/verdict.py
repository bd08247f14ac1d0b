"""Say, without a dictionary, about how many translations are right, and what would raise that."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import torch

from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.embeddings import Embeddings
from mlm_clwe.run.advice import next_step
from mlm_clwe.run.confidence import logistic
from mlm_clwe.run.evidence import gather_evidence
from mlm_clwe.run.run import VERDICTS
from mlm_clwe.run.usage import Usage, text_usage

# Fitted as scripts/calibrate_verdict.py does. The first is the mean of two fits, one to its first
# four tests and one to the rest, which err on different languages.
_FROM_TEXT = {
    "bias": -3.91,
    "lengths": 2.08,
    "cognates": 0.87,
    "positions": 1.5,
    "associations": 1.96,
    "traits": 0.81,
    "neighbours": 1.7,
    "base_forms": 1.5,
}
_FROM_VECTORS = {
    "bias": -7.1,
    "lengths": 2.89,
    "cognates": 1.53,
    "neighbours": 5.28,
    "frequencies": 4.1,
}
_FROM_LINES = {"bias": 0.13, "lines": 0.32}
# With each, times the root of p(1 - p), the error that nine runs in ten stay within.
MODELS = [(_FROM_TEXT, 0.3), (_FROM_VECTORS, 0.48), (_FROM_LINES, 0.3)]
_LEAST_POINTS = {"traits": 1, "lines": 0.01}  # a few lines teach much

# In per cent. The second is midway, in log odds, between a useless 10 and a useful 30.
FAILED_BELOW, ALIGNED_FROM = 10, 18


def inputs(evidence: Mapping[str, float]) -> dict[str, float]:
    """What the weights multiply. A test's first points count most."""
    values = {test: math.sqrt((max(points, 0) + 1) / 100) for test, points in evidence.items()}
    values["base_forms"] = evidence["base_forms"] / 100
    # The log makes a test one that no other can make up for.
    for test in evidence.keys() & _LEAST_POINTS.keys():
        values[test] = math.log((max(evidence[test], 0) + _LEAST_POINTS[test]) / 100)
    return {"bias": 1.0} | values


def estimate(evidence: Mapping[str, float]) -> tuple[int, int, int]:
    """The share of common words that are right, and the two ends of its range, in per cent."""
    if not evidence:
        return 0, 0, 100
    # Parallel lines teach words that the two texts use unlike, so the higher estimate holds.
    values = inputs(evidence)
    share, spread = max(
        (float(logistic(values, weights)), spread)
        for weights, spread in MODELS
        if weights.keys() <= values.keys()
    )
    error = spread * math.sqrt(share * (1 - share))
    low, high = math.floor(100 * (share - error)), math.ceil(100 * (share + error))
    return round(100 * share), max(low, 0), min(high, 100)


def decide(evidence: Mapping[str, float], usages: tuple[Usage, Usage] | None) -> dict[str, Any]:
    accuracy, low, high = estimate(evidence)
    level = (accuracy >= FAILED_BELOW) + (accuracy >= ALIGNED_FROM)
    if not evidence:
        reason = "next to no word can be tested, as words that both sides share prove nothing"
    else:
        reason = f"about {accuracy}% of common words are right (probably {low} to {high}%)"
    step, advice = next_step(accuracy, usages, "lines" in evidence)
    return {
        "verdict": VERDICTS[level],
        "accuracy": accuracy,
        "accuracy_range": [low, high],
        "reason": reason,
        "step": step,
        "advice": advice,
        "evidence": evidence,
    }


def judge(
    embeddings: Sequence[Embeddings],
    corpora: Sequence[Corpus] | None,
    device: torch.device,
    added_lines: Mapping[str, float] | None = None,
) -> list[dict[str, Any]]:
    """The `pairs` of a summary: the first language with each of the others.

    A language that was added with lines of its own has their points in `added_lines`, as the run
    does not keep the hub's side of them.
    """
    added = added_lines or {}
    texts = {
        c.language: replace(c, parallel=None) if c.language in added else c for c in corpora or ()
    }

    @cache
    def usage(space: Embeddings) -> Usage:
        return text_usage(space, texts[space.language])

    hub, *others = embeddings
    pairs = []
    for other in others:
        from_text = hub.language in texts and other.language in texts
        usages = (usage(hub), usage(other)) if from_text else None
        evidence = gather_evidence((hub, other), usages, device)
        if evidence and other.language in added:
            evidence["lines"] = added[other.language]
        pairs.append({"source": hub.language, "target": other.language} | decide(evidence, usages))
    return pairs
