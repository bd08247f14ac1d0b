"""Say, without a dictionary, about how many translations are right, and what would raise that."""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import torch

from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.embeddings import Embeddings
from mlm_clwe.run.advice import next_step
from mlm_clwe.run.confidence import logistic
from mlm_clwe.run.evidence import gather_evidence
from mlm_clwe.run.run import VERDICTS
from mlm_clwe.run.usage import Usage, have_parallel_lines, text_usage

# Fitted by scripts/calibrate_verdict.py.
TEXT_WEIGHTS = {
    "bias": -6.67,
    "lengths": 3.49,
    "cognates": 1.88,
    "habits": 2.92,
    "associations": 4.16,
}
VECTOR_WEIGHTS = {
    "bias": -6.89,
    "lengths": 3.04,
    "cognates": 1.34,
    "neighbours": 5.04,
    "frequencies": 3.72,
}
# Times the root of p(1 - p): the error that nine runs in ten stay within.
TEXT_SPREAD, VECTOR_SPREAD = 0.3, 0.48

# In per cent. The second is midway, in log odds, between a useless 10 and a useful 30.
FAILED_BELOW, ALIGNED_FROM = 10, 18


def inputs(evidence: Mapping[str, float]) -> dict[str, float]:
    """What the weights multiply. A test's first points count most, and none count against a run."""
    roots = {test: math.sqrt((max(points, 0) + 1) / 100) for test, points in evidence.items()}
    return {"bias": 1.0} | roots


def estimate(evidence: Mapping[str, float]) -> tuple[int, int, int]:
    """The share of common words that are right, and the two ends of its range, in per cent."""
    if not evidence:
        return 0, 0, 100
    from_text = "associations" in evidence
    share = float(logistic(inputs(evidence), TEXT_WEIGHTS if from_text else VECTOR_WEIGHTS))
    error = (TEXT_SPREAD if from_text else VECTOR_SPREAD) * math.sqrt(share * (1 - share))
    low, high = math.floor(100 * (share - error)), math.ceil(100 * (share + error))
    return round(100 * share), max(low, 0), min(high, 100)


def decide(evidence: Mapping[str, float], usages: tuple[Usage, Usage] | None) -> dict[str, Any]:
    accuracy, low, high = estimate(evidence)
    level = (accuracy >= FAILED_BELOW) + (accuracy >= ALIGNED_FROM)
    if not evidence:
        reason = "next to no word can be tested, as words that both sides share prove nothing"
    elif usages and have_parallel_lines(usages):
        # The lines teach words that the two texts use unlike, so the tests give only a floor.
        level, high = max(level, 1), 100
        reason = (
            f"about {accuracy}% of common words are right, or more thanks to the parallel lines"
        )
    else:
        reason = f"about {accuracy}% of common words are right (probably {low} to {high}%)"
    step, advice = next_step(accuracy, usages)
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
    embeddings: Sequence[Embeddings], corpora: Sequence[Corpus] | None, device: torch.device
) -> list[dict[str, Any]]:
    """The `pairs` of a summary: the first language with each of the others."""
    texts = {corpus.language: corpus for corpus in corpora or ()}

    @cache
    def usage(space: Embeddings) -> Usage:
        return text_usage(space, texts[space.language])

    hub, *others = embeddings
    pairs = []
    for other in others:
        from_text = hub.language in texts and other.language in texts
        usages = (usage(hub), usage(other)) if from_text else None
        evidence = gather_evidence((hub, other), usages, device)
        pairs.append({"source": hub.language, "target": other.language} | decide(evidence, usages))
    return pairs
