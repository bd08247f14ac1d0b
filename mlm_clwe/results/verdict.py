"""Say, without a dictionary, whether each pair of languages is aligned, why, and what to try."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations
from typing import Any

import torch

from mlm_clwe.core.embeddings import Embeddings
from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.results.evidence import (
    Associations,
    Evidence,
    gather_evidence,
    text_associations,
    vector_associations,
)

VERDICTS = ("failed", "uncertain", "aligned")  # worst first

# Set with scripts/calibrate_verdict.py. A failed run is not at 0: it was fitted to the same text.
FAILED_BELOW, ALIGNED_FROM = 20.0, 28.0
# The fewer the associations, the more of them a wrong lexicon can be fitted to.
SMALL_SAMPLE_MARGIN = 120.0
NO_ASSOCIATIONS = 5  # shuffled text has next to none

_HELP = "use more text, on the same topics in both languages, or give known pairs with --dictionary"
_ADVICE = {
    "failed": f"Do not rely on these translations; {_HELP}.",
    "uncertain": f"Check some translations with `mlm-clwe review`; {_HELP}.",
    "aligned": "",
}


def decide(evidence: Evidence) -> tuple[str, str]:
    """The verdict and its reason."""
    if evidence.associations < NO_ASSOCIATIONS:
        return "failed", (
            "one language has next to no words that go together, so its text is far too short "
            "or is not running text"
        )
    needed = ALIGNED_FROM + SMALL_SAMPLE_MARGIN / evidence.associations**0.5
    level = (evidence.score >= FAILED_BELOW) + (evidence.score >= needed)
    return VERDICTS[level], (
        f"translation keeps {evidence.associations_kept:.0f}% of word associations "
        f"(chance: {evidence.associations_kept_by_chance:.0f}%) and "
        f"{evidence.frequencies_kept:.0f}% of frequency ranks "
        f"(chance: {evidence.frequencies_kept_by_chance:.0f}%): a score of {evidence.score:.0f}, "
        f"where aligned runs have {needed:.0f} or more"
    )


def judge(
    embeddings: Sequence[Embeddings], corpora: Sequence[Corpus] | None, device: torch.device
) -> list[dict[str, Any]]:
    """The `pairs` of a summary: one entry for every two languages."""
    texts = {corpus.language: corpus for corpus in corpora or ()}

    @cache
    def associations(space: Embeddings, from_text: bool) -> Associations:
        if from_text:
            return text_associations(space, texts[space.language])
        return vector_associations(space, device)

    pairs = []
    for source, target in combinations(embeddings, 2):
        from_text = source.language in texts and target.language in texts
        sides = associations(source, from_text), associations(target, from_text)
        evidence = gather_evidence((source, target), sides, device)
        verdict, reason = decide(evidence)
        pairs.append(
            {
                "source": source.language,
                "target": target.language,
                "verdict": verdict,
                "reason": reason,
                "advice": _ADVICE[verdict],
                "evidence": {"score": round(evidence.score, 1), **evidence._asdict()},
            }
        )
    return pairs
