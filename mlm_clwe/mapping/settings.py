"""The settings of the self-learning loop, of retrofitting, and of vectors trained from raw text."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from annotated_types import Interval

from mlm_clwe.settings import Count, CountOrZero, Positive, Settings, Weight

RECIPES = {path.stem: path for path in sorted(Path(__file__).with_name("recipes").glob("*.yaml"))}

Matching = Literal["mutual", "union", "forward", "transport", "assignment"]


@dataclass(frozen=True)
class SelfLearningSettings(Settings):
    words: Count = 20_000
    """Only this many of each language's most frequent words are paired."""
    first_words: Count = 2_000
    """The vocabulary starts at this size and doubles each time the loop settles."""
    first_axes: CountOrZero = 0
    """If not 0, the loop starts on this many principal axes, which double with the vocabulary."""
    matching: Matching = "mutual"
    """Which best matches become pairs; "transport" is the exact earth mover's plan, and
    "assignment" the best one-to-one matching among each word's three nearest.
    "transport" holds all cosines at once, so it suits a few thousand words."""
    neighbours: CountOrZero = 10
    """How many neighbours make a CSLS penalty; 0 matches by cosine alone."""
    keep: Annotated[float, Interval(gt=0, le=1)] = 1.0
    """The chance that a candidate is seen, at first. It doubles each time the loop settles."""
    patience: Count = 1
    """The loop has settled after this many rounds without gain."""
    dropout_patience: Count = 10
    """The same, while candidates are dropped."""
    tolerance: Weight = 1e-4
    """The least rise in the mean cosine of best matches that counts as a gain."""
    rounds: Count = 200
    """The most rounds at one vocabulary size and one value of `keep`."""


@dataclass(frozen=True)
class RetrofitSettings(Settings):
    words: CountOrZero = 20_000
    """Mutual neighbours among this many frequent words join the dictionary; 0 leaves it alone."""
    pull: Positive = 0.25
    """Weight of a word's translations, beside 1 for its own vector."""


@dataclass(frozen=True)
class VectorSettings(Settings):
    model: Literal["fasttext", "skipgram", "cbow", "counts"] = "fasttext"
    """`counts` is no trained model: a word's row holds the roots of its co-occurrence counts."""
    corpus: Literal["separate", "joint", "code-switched"] = "separate"
    """A model for each language; one for all; or one for all, with words swapped by dictionary."""
    dimensions: Count = 100
    """The length of a vector; for `counts`, the number of frequent words that are contexts."""
    window: Count = 5
    """How many words on each side are context."""
    epochs: Count = 10
    """Passes over the text."""
    workers: Count = 1
    """gensim's threads. With more than one, a seed no longer fixes the result."""

    def __post_init__(self) -> None:
        super().__post_init__()
        alone = self.model != "counts" or self.corpus == "separate"
        self.require("corpus", alone, "separate for counts")
