"""How translations are picked from a shared space."""

import math
from dataclasses import dataclass

from mlm_clwe.core.errors import ClweError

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
        if self.rule not in RULES:
            raise ClweError(f"unknown retrieval rule '{self.rule}'; choose from {', '.join(RULES)}")
        if self.neighbours < 1 or not self.temperature > 0 or not 0 <= self.spelling < math.inf:
            raise ClweError("neighbours and temperature must be above 0, and spelling 0 or more")
        if self.approximate and self.rule != "csls":
            raise ClweError(f"approximate search is for csls, not for {self.rule}")
