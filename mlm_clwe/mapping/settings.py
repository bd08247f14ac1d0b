"""The settings of the self-learning loop."""

from dataclasses import dataclass
from typing import Literal

from mlm_clwe.core.errors import ClweError

Matching = Literal["mutual", "union", "forward", "transport"]


@dataclass(frozen=True)
class SelfLearningSettings:
    words: int = 20_000
    """Only this many of each language's most frequent words are paired."""
    first_words: int = 2_000
    """The vocabulary starts at this size and doubles each time the loop settles."""
    matching: Matching = "mutual"
    """Which best matches become pairs; "transport" is the exact earth mover's plan."""
    neighbours: int = 10
    """How many neighbours make a CSLS penalty; 0 matches by cosine alone."""
    keep: float = 1.0
    """The chance that a candidate is seen, at first. It doubles each time the loop settles."""
    patience: int = 10
    """While candidates are dropped, the loop has settled after this many rounds without gain."""
    tolerance: float = 1e-4
    """The least rise in the mean cosine of best matches that counts as a gain."""
    rounds: int = 200
    """The most rounds at one vocabulary size and one value of `keep`."""

    def __post_init__(self) -> None:
        if not 0 < self.keep <= 1:
            raise ClweError(f"self-learning: keep must be above 0 and at most 1, not {self.keep}")
        if min(self.words, self.first_words, self.patience, self.rounds) < 1:
            raise ClweError("self-learning: words, first_words, patience and rounds start at 1")
