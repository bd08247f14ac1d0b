"""What is trained on, for how long, and which stages run."""

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Literal

from mlm_clwe.core.errors import ClweError
from mlm_clwe.core.validation import require

PRESETS = {path.stem: path for path in sorted(Path(__file__).with_name("presets").glob("*.yaml"))}


@dataclass(frozen=True)
class Inputs:
    """The files that a run learns from."""

    corpora: dict[str, str] = field(default_factory=dict)
    """The text of each language. The first language is the hub."""
    dictionaries: dict[str, str] = field(default_factory=dict)
    """For a language other than the hub, a file of known (hub word, own word) pairs."""


@dataclass(frozen=True)
class Stages:
    """Which stages of the recipe run."""

    anchors: bool = True
    """Induce word pairs from counts and spelling."""
    lstm: bool = True
    """Train the language model."""
    refine: bool = True
    """Refine the vectors by Procrustes self-learning."""
    cross_validation: bool = True
    """Measure accuracy on a dictionary's pairs, which costs two more searches for anchors."""

    def __post_init__(self) -> None:
        if not self.lstm and not (self.anchors and self.refine):
            raise ClweError("lstm can be off only if anchors and refine are on to make the vectors")


@dataclass(frozen=True)
class TrainingSettings:
    """The length of training, its batches and its schedule."""

    effort: float = 2.5
    """Passes over a text of a million tokens a language; 16 times the text gets half as many."""
    epochs: float | None = None
    """Passes over the text, whatever its size; replaces `effort`."""
    max_tokens: int | None = None
    """Train on at most this many tokens, all languages together."""
    max_steps: int | None = None
    """Train for at most this many steps."""
    max_minutes: float | None = None
    """Shorten the schedule to fit this time. The result then depends on the machine's speed."""
    batch_tokens: int = 1280
    """Tokens in a step for the average language, over all processes."""
    batch_sentences: int | None = None
    """Sentences in a step for every language; replaces `batch_tokens` and `temperature`."""
    temperature: float = 2.0
    """A language's share of a step follows its size to the power 1 / temperature."""
    length_buckets: bool = True
    """Fill each step with sentences of about one length."""
    schedule: Literal["linear", "constant"] = "linear"
    """`linear` warms the learning rate up and then lowers it to zero."""
    warmup: float = 0.03
    """The share of training that the linear schedule spends warming up."""
    stop_ratio: float | None = None
    """Stop when an epoch's loss is more than this share of the epoch before's."""
    held_out_tokens: int = 1000
    """Tokens of each language, 1% at most, that are kept aside to measure perplexity."""
    validations: int = 8
    """How often in a run perplexity and alignment are measured."""
    checkpoint_minutes: float = 5.0
    """Time between checkpoints."""

    def __post_init__(self) -> None:
        for name in (entry.name for entry in fields(self)):
            value = getattr(self, name)
            require(self, name, type(value) not in (int, float) or value > 0, "above 0")
        require(self, "warmup", self.warmup < 1, "below 1")
