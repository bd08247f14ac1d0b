"""How translations are picked from a shared space."""

from dataclasses import dataclass
from typing import Literal, get_args

from mlm_clwe.retrieval.scaling import NEIGHBOURS
from mlm_clwe.settings import Count, Positive, Settings, Weight

Rule = Literal[
    "csls", "nn", "inverted-softmax", "corrected-rank", "assignment", "transport", "hubless"
]
RULES = get_args(Rule)


@dataclass(frozen=True)
class RetrievalSettings(Settings):
    """The rule that ranks a word's candidates, and its options."""

    rule: Rule = "csls"
    """One of `RULES`."""
    neighbours: Count = NEIGHBOURS
    """How many neighbours make a CSLS penalty."""
    temperature: Positive = 1 / 30
    """The softness of the inverted softmax and of the transport and hubless plans."""
    spelling: Weight = 0.0
    """What identical spelling adds to a cosine; partly similar spelling adds its share."""
    approximate: bool = False
    """Keep only the first answer exact; the others get CSLS penalties from an inverted file."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("rule", self.rule == "csls" or not self.approximate, "csls when approximate")
