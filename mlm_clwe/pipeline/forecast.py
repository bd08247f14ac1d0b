"""`train --dry-run`: what a run would need, from the start of each corpus and a few timed steps."""

import shutil
import statistics
import string
import time
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from mlm_clwe.core.tables import format_table
from mlm_clwe.corpus.prepare import Estimate
from mlm_clwe.lm.model import MultilingualLM, Sentences, Vocabulary
from mlm_clwe.lm.optimiser import build_optimiser
from mlm_clwe.lm.precision import flushed_denormals
from mlm_clwe.training.config import Config
from mlm_clwe.training.hardware import run_device, run_precision
from mlm_clwe.training.plan import Budget

_LIBRARY_BYTES = 1e9  # Python, torch and Lightning, and the blocks of a search
_BYTES_PER_WORD = 5000  # the word, its rarer neighbours and their lists of subwords
_SUBWORDS_PER_WORD = 8
_MAX_DIMENSIONS = 512  # of refined vectors
_TEXT_BYTES_PER_NUMBER = 12
_TRIAL_STEPS, _TRIAL_WORDS = 6, 20_000


def forecast(config: Config, estimates: Mapping[str, Estimate]) -> str:
    sizes = list(estimates.values())
    tokens, sentences = [each.tokens for each in sizes], [each.sentences for each in sizes]
    rows = [
        [name, each.tokens, each.sentences, each.vocabulary] for name, each in estimates.items()
    ]
    cells = [[name, *(f"{number:,}" for number in numbers)] for name, *numbers in rows]
    lines = [format_table(["language", "tokens", "sentences", "vocabulary"], cells), ""]

    words, model = sum(each.vocabulary for each in sizes), config.model
    subwords = min(model.max_subwords, _SUBWORDS_PER_WORD * words) * (model.subwords != "none")
    table = (words * (2 - model.tied) + subwords) * model.embedding_size
    lstms = 8 * model.layers * model.hidden_size * (model.hidden_size + model.embedding_size)
    weights = 4 * (table + lstms) * config.stages.lstm
    state = weights * (3 if config.optimiser.name == "adamw" else 1)
    numbers = words * (_MAX_DIMENSIONS if config.stages.refine else model.embedding_size)
    memory = _LIBRARY_BYTES + _BYTES_PER_WORD * words + max(state, 3 * 4 * numbers) + weights
    disk = 4 * sum(tokens) + 8 * sum(sentences) + 2 * state + (_TEXT_BYTES_PER_NUMBER + 4) * numbers
    folder = Path(config.out).absolute()
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    lines += [
        f"Memory: about {_size(memory)} for each process",
        f"Disk: about {_size(disk)}; {_size(shutil.disk_usage(nearest).free)} is free",
    ]
    if config.stages.lstm:
        budget = Budget(tokens, sentences, config.training)
        seconds = budget.steps * _time_step(config, sizes, budget)
        seconds = min(seconds, 60 * (config.training.max_minutes or np.inf))
        lines.append(
            f"Time: about {tqdm.format_interval(seconds)} on one {run_device(config).type} for "
            f"{budget.steps:,} steps ({budget.steps * budget.tokens_per_step:,.0f} tokens), "
            "besides tokenising, anchors and refinement"
        )
    return "\n".join(lines)


def _size(count: float) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{max(count / 1e6, 1):.0f} MB"


def _time_step(config: Config, sizes: list[Estimate], budget: Budget) -> float:
    """Seconds for a step of this model on random text of the same shape."""
    rng, device = np.random.default_rng(0), run_device(config)
    # A step's cost then follows the batch alone, and a smaller vocabulary is quicker to build.
    is_sparse = config.model.negatives and config.optimiser.name == "lazy-adamw"
    vocabularies, batch = [], []
    for size, count in zip(sizes, budget.batch_sentences, strict=True):
        words = min(size.vocabulary, _TRIAL_WORDS) if is_sparse else size.vocabulary
        spellings = ["".join(row) for row in rng.choice(list(string.ascii_lowercase), (words, 7))]
        counts = 5 * words // np.arange(1, words + 1)
        vocabularies.append(Vocabulary(spellings, counts, words))
        shape = round(count), max(round(size.tokens / size.sentences), 1)
        ids = torch.from_numpy(rng.choice(words, shape, p=counts / counts.sum()))
        batch.append(Sentences(ids, torch.full(shape[:1], shape[1])))
    network = MultilingualLM(vocabularies, config.model).to(device)
    optimiser = build_optimiser(network, config.optimiser)
    is_mixed, times = "bf16" in run_precision(config), []
    with flushed_denormals():
        for _ in range(_TRIAL_STEPS):
            start = time.perf_counter()
            with torch.autocast(device.type, torch.bfloat16, enabled=is_mixed):
                loss = network(batch)[0].sum()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            loss.item()  # waits for the device
            times.append(time.perf_counter() - start)
    return statistics.median(times[1:])
