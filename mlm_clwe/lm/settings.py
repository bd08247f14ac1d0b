"""What the network looks like, how its weights are updated, and for how long."""

from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Interval

from mlm_clwe.settings import Count, CountOrZero, Positive, Settings, Share, Weight

Dropout = Annotated[float, Interval(ge=0, le=0.99)]


@dataclass(frozen=True)
class ModelSettings(Settings):
    """The shape of the multilingual language model."""

    embedding_size: Count = 192
    """Dimensions of a word vector."""
    hidden_size: Count = 128
    """Dimensions of each LSTM's state."""
    layers: Count = 1
    """Layers in each direction's LSTM."""
    tied: bool = True
    """Use one vector for a word both as input and in the softmax."""
    projection: bool = True
    """Map LSTM states linearly before the softmax. Needed if the two sizes differ."""
    output_bias: bool = True
    """Give each word a bias in the softmax, so that its vector need not encode its frequency."""
    dropout: Dropout = 0.15
    """Dropout on the output of each LSTM layer."""
    embedding_dropout: Dropout = 0.15
    """Dropout on word vectors, with one mask for each distinct word of a step."""
    drop_parts: bool = False
    """Apply that dropout to a word's own row and each subword, not to their sum. It is slower."""
    subwords: Literal["none", "ngrams", "pieces"] = "ngrams"
    """Units that all languages share: character n-grams or sentencepiece pieces."""
    min_ngram: Count = 3
    """Shortest character n-gram, counting the marks at a word's edges."""
    max_ngram: Count = 4
    """Longest character n-gram."""
    max_subwords: Count = 200_000
    """Most n-grams or pieces to keep."""
    subword_pace: Positive = 1.0
    """How many times faster than a word's own row the subwords learn under Adam."""
    negatives: CountOrZero = 192
    """Words sampled for each language's softmax in a step; 0 gives the full softmax."""
    negative_power: Weight = 0.75
    """Their chance follows their count to this power."""
    anchor_rate: Share = 0.8
    """Chance that a word with a sure anchor is read as its partner in training."""
    bag_weight: Weight = 2.0
    """Weight of a second loss, which predicts a word from the rest of its sentence as a bag."""
    bag_thinning: Positive = 1e-3
    """Words with a larger share of the text are thinned out of the bags, as in word2vec."""
    bag_length_power: Share = 0.75
    """A bag's sum is divided by its length to this power: a long sentence says more."""
    start_length: Weight = 2.0
    """Length of a word's own row as it starts from the anchors' vectors; 0 ignores them."""
    init_range: Positive = 0.1
    """Weights start uniform between minus and plus this."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("max_ngram", self.max_ngram >= self.min_ngram, "min_ngram or more")
        fits = self.projection or self.embedding_size == self.hidden_size
        self.require("projection", fits, "true when embedding_size and hidden_size differ")


@dataclass(frozen=True)
class OptimiserSettings(Settings):
    """How gradients become updates."""

    name: Literal["lazy-adamw", "adamw", "sgd"] = "lazy-adamw"
    """lazy-adamw visits only the word and subword rows that a step used; adamw visits them all."""
    learning_rate: Positive = 0.015
    """The step size, before any schedule."""
    weight_decay: Weight = 0.05
    """Share of each weight removed in a step, for each unit of learning rate; 0 gives Adam."""
    clip_norm: Weight = 5.0
    """Longest gradient allowed, over all weights; 0 switches clipping off."""


@dataclass(frozen=True)
class TrainingSettings(Settings):
    """The length of training, its batches and its schedule."""

    effort: Positive = 1.8
    """Passes over a text of a million tokens a language; 16 times the text gets half as many."""
    epochs: Positive | None = None
    """Passes over the text, whatever its size; replaces `effort`."""
    max_tokens: Count | None = None
    """Train on at most this many tokens, all languages together."""
    max_steps: Count | None = None
    """Train for at most this many steps."""
    max_minutes: Positive | None = None
    """Shorten the schedule to fit this time. The result then depends on the machine's speed."""
    batch_tokens: Count | None = None
    """Tokens in a step for the average language, over all processes; by default 1,280 or more."""
    batch_sentences: Count | None = None
    """Sentences in a step for every language; replaces `batch_tokens` and `temperature`."""
    temperature: Positive = 2.0
    """A language's share of a step follows its size to the power 1 / temperature."""
    length_buckets: bool = True
    """Fill each step with sentences of about one length."""
    schedule: Literal["linear", "constant"] = "linear"
    """`linear` warms the learning rate up and then lowers it to zero."""
    warmup: Annotated[float, Interval(gt=0, lt=1)] = 0.03
    """The share of training that the linear schedule spends warming up."""
    stop_ratio: Positive | None = None
    """Stop when an epoch's loss is more than this share of the epoch before's."""
    held_out_tokens: Count = 1000
    """Tokens of each language, 1% at most, that are kept aside to measure perplexity."""
    validations: Count = 8
    """How often in the planned steps perplexity and alignment are measured."""
    cuda_graphs: bool = True
    """On a GPU, pad the steps to a few shapes and replay a CUDA graph for each."""
    checkpoint_minutes: Positive = 5.0
    """Time between checkpoints."""
