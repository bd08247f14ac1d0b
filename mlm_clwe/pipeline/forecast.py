"""`train --dry-run`: what a run would need, from the start of each corpus and a few timed steps."""

import math
import shutil
from collections.abc import Mapping

import torch
from tqdm import tqdm

from mlm_clwe.config import Config
from mlm_clwe.corpus.prepare import Estimate
from mlm_clwe.io.files import nearest_existing
from mlm_clwe.io.tables import format_table
from mlm_clwe.lm.hardware import batch_scale, training_device, training_precision
from mlm_clwe.lm.plan import Budget
from mlm_clwe.lm.trial import TextShape, try_steps

# Fitted to runs of 4,000 to 110,000 words in all, with the default settings.
_LIBRARY_BYTES = 0.7e9  # Python, torch and Lightning, and the blocks of a search
_REFINED_BYTES_PER_WORD = 38_000  # count profiles, and the vectors at each step of joining them
_PLAIN_BYTES_PER_WORD = 8_000
_MATCHED_WORDS = 4000  # of a language, about; these have dense profiles and scores
_BYTES_PER_MATCHED_WORD = 75_000
_SUBWORDS_PER_WORD = 3
_STORED_BYTES_PER_NUMBER = 18  # as text, for look-ups, and with the anchors
# Seconds on one core of a server CPU.
_SECONDS_PER_LANGUAGE, _SECONDS_PER_WORD, _SECONDS_PER_MATCHED_WORD = 2.5, 1.5e-3, 9e-3
_SECONDS_PER_TOKEN, _SECONDS_PER_SAMPLED_TOKEN = 0.7e-6, 8e-6

_TRIAL_WORDS = 20_000


def forecast(config: Config, estimates: Mapping[str, Estimate]) -> str:
    sizes = list(estimates.values())
    rows = [
        [name, *(f"{number:,}" for number in (each.tokens, each.sentences, each.vocabulary))]
        for name, each in estimates.items()
    ]
    free = shutil.disk_usage(nearest_existing(config.out)).free
    memory, disk = _space(config, sizes)
    lines = [
        *(note for each in sizes for note in each.notes),
        format_table(["language", "tokens", "sentences", "vocabulary"], rows),
        "",
        f"Memory: about {_size(memory)}",
        f"Disk: about {_size(disk)}; {_size(free)} is free",
    ]
    if config.stages.lstm:
        lines.append(f"Training: {_training_time(config, sizes)}")
    others = tqdm.format_interval(_other_seconds(config, sizes))
    return "\n".join([*lines, f"Other stages: about {others} on one CPU core"])


def _space(config: Config, sizes: list[Estimate]) -> tuple[float, float]:
    """Peak memory and disk space, in bytes."""
    words, model = sum(each.vocabulary for each in sizes), config.model
    subwords = min(model.max_subwords, _SUBWORDS_PER_WORD * words) * (model.subwords != "none")
    table = (words * (2 - model.tied) + subwords) * model.embedding_size
    lstms = 8 * model.layers * model.hidden_size * (model.hidden_size + model.embedding_size)
    weights = 4 * (table + lstms) * config.stages.lstm
    state = weights * (3 if config.optimiser.name == "adamw" else 1)
    is_fused = config.stages.anchors and config.stages.refine
    per_word = _REFINED_BYTES_PER_WORD if is_fused else _PLAIN_BYTES_PER_WORD
    fused = config.anchors.vector_dimensions + config.refine.spelling_dimensions
    numbers = words * (fused if is_fused else model.embedding_size)
    text = sum(4 * each.tokens + 8 * each.sentences for each in sizes)
    matched = min(words, 2 * _MATCHED_WORDS) * config.stages.anchors  # one pair at a time
    memory = _LIBRARY_BYTES + per_word * words + _BYTES_PER_MATCHED_WORD * matched + weights + state
    return memory, text + state + _STORED_BYTES_PER_NUMBER * numbers


def _other_seconds(config: Config, sizes: list[Estimate]) -> float:
    """Tokenising, anchors, refinement and writing."""
    return sum(
        _SECONDS_PER_LANGUAGE
        + _SECONDS_PER_WORD * each.vocabulary
        + _SECONDS_PER_MATCHED_WORD * min(each.vocabulary, _MATCHED_WORDS)
        + _SECONDS_PER_TOKEN * each.tokens
        + _SECONDS_PER_SAMPLED_TOKEN * min(each.tokens, config.anchors.max_tokens)
        for each in sizes
    )


def _training_time(config: Config, sizes: list[Estimate]) -> str:
    tokens, sentences = [each.tokens for each in sizes], [each.sentences for each in sizes]
    device = training_device(config.trainer, config.model, config.optimiser)
    scale = batch_scale(tokens, sentences, config.training, device, processes=1)
    budget = Budget(tokens, sentences, config.training, scale)
    allowed = 60 * (config.training.max_minutes or math.inf)
    time = tqdm.format_interval(
        min(budget.steps * _time_step(config, sizes, budget, device), allowed)
    )
    return (
        f"about {time} on one {device.type} for {budget.steps:,} steps "
        f"({budget.steps * budget.tokens_per_step:,.0f} tokens)"
    )


def _size(count: float) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{max(count / 1e6, 1):.0f} MB"


def _time_step(
    config: Config, sizes: list[Estimate], budget: Budget, device: torch.device
) -> float:
    # A step's cost then follows the batch alone, and a smaller vocabulary is quicker to build.
    is_sparse = config.model.negatives and config.optimiser.name == "lazy-adamw"
    shapes = [
        TextShape(
            words=min(size.vocabulary, _TRIAL_WORDS) if is_sparse else size.vocabulary,
            sentences=round(sentences),
            length=max(round(size.tokens / size.sentences), 1),
        )
        for size, sentences in zip(sizes, budget.batch_sentences, strict=True)
    ]
    bf16 = "bf16" in training_precision(config.trainer, device)
    return try_steps(shapes, config.model, config.optimiser, device, bf16).seconds_per_step
