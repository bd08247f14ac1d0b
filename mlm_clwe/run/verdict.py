"""Say, without a dictionary, whether each language is aligned with the first, and what to try."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import torch

from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.embeddings import Embeddings
from mlm_clwe.run.evidence import Evidence, gather_evidence
from mlm_clwe.run.run import VERDICTS
from mlm_clwe.run.usage import Usage, text_usage, vector_usage

# Set with scripts/calibrate_verdict.py. A failed run is not at 0: it was fitted to the same text.
TEXT_WEIGHTS = {"associations": 1.0, "lengths": 0.5, "habits": 0.5}
# Vectors that were trained together have like neighbours, whether they are aligned rightly or not.
VECTOR_WEIGHTS = {"associations": 0.5, "lengths": 0.75, "frequencies": 1.0}
FAILED_BELOW, ALIGNED_FROM = 35.0, 45.0
# The fewer the words, the better a wrong lexicon can be fitted to them.
SMALL_VOCABULARY_MARGIN = 150.0
NO_ASSOCIATIONS = 5  # shuffled text has next to none

_HELP = "use more text, on the same topics in both languages, or give known pairs with --dictionary"
_ADVICE = {
    "failed": f"Do not rely on these translations; {_HELP}.",
    "uncertain": f"Check some translations with `mlm-clwe review`; {_HELP}.",
    "aligned": "",
}


def _weights(evidence: Evidence) -> dict[str, float]:
    return VECTOR_WEIGHTS if evidence.habits is None else TEXT_WEIGHTS


def score(evidence: Evidence) -> float:
    return sum(weight * getattr(evidence, test) for test, weight in _weights(evidence).items())


def decide(evidence: Evidence) -> tuple[str, str]:
    """The verdict and its reason."""
    points, needed = score(evidence), ALIGNED_FROM + SMALL_VOCABULARY_MARGIN / evidence.words**0.5
    if points < FAILED_BELOW and evidence.strong_associations < NO_ASSOCIATIONS:
        return "failed", (
            "one language has next to no words that go together, so its text is far too short "
            "or is not running text"
        )
    tests = ", ".join(f"{test} {getattr(evidence, test):.0f}" for test in _weights(evidence))
    return VERDICTS[(points >= FAILED_BELOW) + (points >= needed)], (
        f"words and their translations agree above chance by {points:.0f} points ({tests}), "
        f"where aligned runs reach {needed:.0f}"
    )


def judge(
    embeddings: Sequence[Embeddings], corpora: Sequence[Corpus] | None, device: torch.device
) -> list[dict[str, Any]]:
    """The `pairs` of a summary: the first language with each of the others."""
    texts = {corpus.language: corpus for corpus in corpora or ()}

    @cache
    def usage(space: Embeddings, from_text: bool) -> Usage:
        if from_text:
            return text_usage(space, texts[space.language])
        return vector_usage(space, device)

    hub, *others = embeddings
    pairs = []
    for other in others:
        from_text = hub.language in texts and other.language in texts
        usages = usage(hub, from_text), usage(other, from_text)
        evidence = gather_evidence((hub, other), usages, device)
        verdict, reason = decide(evidence)
        measured = {name: value for name, value in evidence._asdict().items() if value is not None}
        pairs.append(
            {
                "source": hub.language,
                "target": other.language,
                "verdict": verdict,
                "reason": reason,
                "advice": _ADVICE[verdict],
                "evidence": {"score": round(score(evidence), 1), **measured},
            }
        )
    return pairs
