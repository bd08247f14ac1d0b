"""Which sentences each step trains on: a pure function of the corpora, the settings and the step.

So a run can go on from any step, with any number of processes, and see the same text.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import torch

from mlm_clwe.corpus.corpus import Corpus, spread
from mlm_clwe.lm.settings import TrainingSettings
from mlm_clwe.lm.walk import Sentences

# The sentences of this many steps are drawn, and sorted into length buckets, together.
STEPS_PER_ROUND = 64
# A larger corpus is shuffled in blocks of neighbouring sentences, which bounds the memory.
MAX_SHUFFLED_BLOCKS = 2**20
MAX_HELD_OUT_SHARE = 0.01
DEFAULT_BATCH_TOKENS = 1280
CPU_TOKENS, GPU_TOKENS = 2**13, 2**17  # read at one time outside training


def count_epochs(tokens_per_language: float, settings: TrainingSettings) -> float:
    """The length of training: 16 times the text gets half as many passes."""
    return settings.epochs or settings.effort * (tokens_per_language / 1e6) ** -0.25


class Budget:
    """The size and number of the steps, from the size of each corpus."""

    def __init__(
        self,
        tokens: Sequence[int],
        sentences: Sequence[int],
        settings: TrainingSettings,
        scale: float = 1.0,
    ) -> None:
        self.scale = 1.0 if settings.batch_tokens or settings.batch_sentences else scale
        sizes = np.array(tokens, dtype=float)
        mean_lengths = sizes / sentences
        if settings.batch_sentences:
            self.batch_sentences = np.full(len(sizes), float(settings.batch_sentences))
            self.steps_per_epoch = max(sentences) / settings.batch_sentences
        else:
            shares = (sizes / sizes.max()) ** (1 / settings.temperature)
            mean_tokens = settings.batch_tokens or DEFAULT_BATCH_TOKENS * scale
            batch_tokens = mean_tokens * shares / shares.mean()
            self.batch_sentences = np.maximum(batch_tokens / mean_lengths, 1)
            self.steps_per_epoch = sizes.sum() / (self.batch_sentences @ mean_lengths)
        self.tokens_per_step = float(self.batch_sentences @ mean_lengths)
        steps = min(
            count_epochs(sizes.mean(), settings) * self.steps_per_epoch,
            (settings.max_tokens or math.inf) / self.tokens_per_step,
            settings.max_steps or math.inf,
        )
        self.steps = math.ceil(steps)


class _Stream:
    """One language's training sentences, shuffled anew for each pass, without end."""

    def __init__(self, corpus: Corpus, held_out: np.ndarray, seed: tuple[int, ...]) -> None:
        self._size = corpus.sentences - len(held_out)
        self._skips = held_out - np.arange(len(held_out))
        self._block = math.ceil(self._size / MAX_SHUFFLED_BLOCKS)
        self._blocks = math.ceil(self._size / self._block)
        self._seed = seed
        self._epoch, self._order = -1, np.empty(0, dtype=np.int64)

    def take(self, start: int, count: int) -> np.ndarray:
        epochs, places = np.divmod(np.arange(start, start + count), self._blocks * self._block)
        blocks, within = np.divmod(places, self._block)
        for epoch in np.unique(epochs):
            if epoch != self._epoch:
                self._epoch = epoch
                self._order = np.random.default_rng([*self._seed, epoch]).permutation(self._blocks)
            blocks[epochs == epoch] = self._order[blocks[epochs == epoch]]
        picked = (blocks * self._block + within) % self._size  # the last block may be short
        return picked + np.searchsorted(self._skips, picked, side="right")


class BatchPlan:
    """`plan[step]` holds the sentence numbers of every language, for all processes together."""

    def __init__(
        self, corpora: Sequence[Corpus], settings: TrainingSettings, seed: int, scale: float = 1.0
    ) -> None:
        self.corpora, self.seed = corpora, seed
        self.budget = Budget(
            [len(corpus.tokens) for corpus in corpora],
            [corpus.sentences for corpus in corpora],
            settings,
            scale,
        )
        self.held_out = [_hold_out(corpus, settings.held_out_tokens) for corpus in corpora]
        self._streams = [
            _Stream(corpus, held_out, (seed, 1 + language))
            for language, (corpus, held_out) in enumerate(zip(corpora, self.held_out, strict=True))
        ]
        self.settings = settings
        self._round = -1
        self._batches: list[list[np.ndarray]] = []

    def __len__(self) -> int:
        return self.budget.steps

    def __getitem__(self, step: int) -> list[np.ndarray]:
        number, place = divmod(step, STEPS_PER_ROUND)
        if number != self._round:
            self._round, self._batches = number, self._plan_round(number)
        return self._batches[place]

    def _plan_round(self, number: int) -> list[list[np.ndarray]]:
        buckets = [self._buckets(language, number) for language in range(len(self.corpora))]
        # One order for all languages: short sentences meet short ones in the shared LSTM.
        order = np.random.default_rng([self.seed, 0, number]).permutation(STEPS_PER_ROUND)
        return [[of_language[place] for of_language in buckets] for place in order]

    def _buckets(self, language: int, number: int) -> list[np.ndarray]:
        count = round(self.budget.batch_sentences[language] * STEPS_PER_ROUND)
        sentences = self._streams[language].take(number * count, count)
        lengths = self.corpora[language].lengths(sentences)
        if self.settings.length_buckets:
            order = np.argsort(lengths, kind="stable")
            sentences, lengths = sentences[order], lengths[order]
        costs = np.ones(count) if self.settings.batch_sentences else lengths
        return np.split(sentences, _even_cuts(costs, STEPS_PER_ROUND))


def gather(corpus: Corpus, sentences: np.ndarray) -> Sentences:
    lengths = corpus.lengths(sentences)
    columns = np.minimum(np.arange(lengths.max()), lengths[:, None] - 1)
    tokens = corpus.tokens[corpus.offsets[sentences, None] + columns]
    return Sentences(torch.from_numpy(tokens.astype(np.int64)), torch.from_numpy(lengths))


def in_batches(corpus: Corpus, device: torch.device) -> Iterator[tuple[np.ndarray, Sentences]]:
    """Every sentence that has a word, with others of about its length, and their numbers."""
    at_once, lengths = CPU_TOKENS if device.type == "cpu" else GPU_TOKENS, np.diff(corpus.offsets)
    order = np.argsort(lengths, kind="stable")[(lengths == 0).sum() :]
    for part in np.split(order, np.flatnonzero(np.diff(lengths[order].cumsum() // at_once)) + 1):
        if len(part):
            yield part, gather(corpus, part)


def _even_cuts(costs: np.ndarray, parts: int) -> np.ndarray:
    """Where to cut `costs` into parts of about equal sum, none of them empty."""
    totals = np.cumsum(costs)
    earliest = np.arange(1, parts)
    cuts = np.searchsorted(totals, totals[-1] * earliest / parts, side="right")
    return np.maximum.accumulate(np.clip(cuts - earliest, 0, len(costs) - parts)) + earliest


def _hold_out(corpus: Corpus, tokens: int) -> np.ndarray:
    """Sentences from all over the corpus, in order."""
    share = min(tokens / len(corpus.tokens), MAX_HELD_OUT_SHARE)
    return spread(corpus.sentences, math.ceil(share * corpus.sentences))
