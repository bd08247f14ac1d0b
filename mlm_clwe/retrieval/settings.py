"""How translations are picked from a shared space."""

import math
from dataclasses import dataclass

from mlm_clwe.core.validation import require

RULES = ("csls", "nn", "inverted-softmax", "corrected-rank", "assignment", "transport")


@dataclass(frozen=True)
class RetrievalSettings:
    rule: str = "csls"
    """One of `RULES`."""
    neighbours: int = 10
    """How many neighbours make a CSLS penalty."""
    temperature: float = 1 / 30
    """The softness of the inverted softmax and of the transport plan."""
    spelling: float = 0.0
    """What identical spelling adds to a cosine; partly similar spelling adds its share."""
    approximate: bool = False
    """Find the neighbours behind CSLS penalties with faiss, and log their recall."""

    def __post_init__(self) -> None:
        require(self, "rule", self.rule in RULES, f"one of {', '.join(RULES)}")
        require(self, "neighbours", self.neighbours >= 1, "1 or more")
        require(self, "temperature", 0 < self.temperature < math.inf, "above 0")
        require(self, "spelling", 0 <= self.spelling < math.inf, "0 or more")
        require(self, "rule", self.rule == "csls" or not self.approximate, "csls when approximate")
