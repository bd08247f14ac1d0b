"""What a reader may trust, in a sentence."""

from collections.abc import Mapping
from typing import Any

# From this estimate up, in per cent, most first answers for common words are right.
_MOSTLY_RIGHT = 50
_USES = {
    "failed": "Do not trust these translations",
    "uncertain": "Trust no translation until you have checked it",
    "aligned": "Take these translations as leads to check, the likely ones first",
}


def what_to_trust(pair: Mapping[str, Any]) -> str:
    """`pair` is the run's verdict on two languages."""
    use = _USES[pair["verdict"]]
    if "accuracy" not in pair:  # version 0.1.0 gave its reason in points
        return f"{use}. For an estimate of how many are right, train or align this run again."
    if pair["accuracy"] >= _MOSTLY_RIGHT:
        use = "Use the likely entries as a draft dictionary, and check the rest"
    return f"{use}: {pair['reason']}."
