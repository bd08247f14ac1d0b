"""What the network looks like and how its weights are updated."""

from dataclasses import dataclass
from typing import Literal

from mlm_clwe.core.validation import require


@dataclass(frozen=True)
class ModelSettings:
    """The shape of the multilingual language model."""

    embedding_size: int = 192
    """Dimensions of a word vector."""
    hidden_size: int = 128
    """Dimensions of each LSTM's state."""
    layers: int = 1
    """Layers in each direction's LSTM."""
    tied: bool = True
    """Use one vector for a word both as input and in the softmax."""
    projection: bool = True
    """Map LSTM states linearly before the softmax. Needed if the two sizes differ."""
    output_bias: bool = True
    """Give each word a bias in the softmax, so that its vector need not encode its frequency."""
    dropout: float = 0.15
    """Dropout on the output of each LSTM layer."""
    embedding_dropout: float = 0.15
    """Dropout on word vectors, with one mask for each distinct word of a step."""
    drop_parts: bool = False
    """Apply that dropout to a word's own row and each subword, not to their sum. It is slower."""
    subwords: Literal["none", "ngrams", "pieces"] = "ngrams"
    """Units that all languages share: character n-grams or sentencepiece pieces."""
    min_ngram: int = 3
    """Shortest character n-gram, counting the marks at a word's edges."""
    max_ngram: int = 4
    """Longest character n-gram."""
    max_subwords: int = 200_000
    """Most n-grams or pieces to keep."""
    subword_pace: float = 1.0
    """How many times faster than a word's own row the subwords learn under Adam."""
    negatives: int = 192
    """Words sampled for each language's softmax in a step; 0 gives the full softmax."""
    anchor_rate: float = 0.5
    """Chance that a word with a sure anchor is read as its partner in training."""
    bag_weight: float = 2.0
    """Weight of a second loss, which predicts a word from the rest of its sentence as a bag."""
    init_range: float = 0.1
    """Weights start uniform between minus and plus this."""

    def __post_init__(self) -> None:
        positive = (
            "embedding_size hidden_size layers min_ngram max_subwords subword_pace init_range"
        )
        for name in positive.split():
            require(self, name, getattr(self, name) > 0, "above 0")
        for name in ("dropout", "embedding_dropout"):
            require(self, name, 0 <= getattr(self, name) <= 0.99, "from 0 to 0.99")
        require(self, "anchor_rate", 0 <= self.anchor_rate <= 1, "from 0 to 1")
        for name in ("negatives", "bag_weight"):
            require(self, name, getattr(self, name) >= 0, "0 or more")
        require(self, "max_ngram", self.max_ngram >= self.min_ngram, "min_ngram or more")
        known = self.subwords in ("none", "ngrams", "pieces")
        require(self, "subwords", known, "none, ngrams or pieces")
        fits = self.projection or self.embedding_size == self.hidden_size
        require(self, "projection", fits, "true when embedding_size and hidden_size differ")


@dataclass(frozen=True)
class OptimiserSettings:
    """How gradients become updates."""

    name: Literal["lazy-adamw", "adamw", "sgd"] = "lazy-adamw"
    """lazy-adamw visits only the word and subword rows that a step used; adamw visits them all."""
    learning_rate: float = 0.015
    """The step size, before any schedule."""
    weight_decay: float = 0.05
    """Share of each weight removed in a step, for each unit of learning rate; 0 gives Adam."""
    clip_norm: float = 5.0
    """Longest gradient allowed, over all weights; 0 switches clipping off."""

    def __post_init__(self) -> None:
        known = self.name in ("lazy-adamw", "adamw", "sgd")
        require(self, "name", known, "lazy-adamw, adamw or sgd")
        require(self, "learning_rate", self.learning_rate > 0, "above 0")
        for name in ("weight_decay", "clip_norm"):
            require(self, name, getattr(self, name) >= 0, "0 or more")
