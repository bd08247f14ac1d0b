"""A few steps on random text, to learn how a device copes with the model."""

import statistics
import string
import time
from collections.abc import Sequence
from contextlib import nullcontext
from typing import NamedTuple

import numpy as np
import torch
from torch.optim import Optimizer

from mlm_clwe.corpus.corpus import Vocabulary
from mlm_clwe.lm.network import MultilingualLM
from mlm_clwe.lm.optimiser import build_optimiser, clip_gradients
from mlm_clwe.lm.precision import flushed_denormals
from mlm_clwe.lm.settings import ModelSettings, OptimiserSettings
from mlm_clwe.lm.step import Step
from mlm_clwe.lm.validation import held_out_metrics
from mlm_clwe.lm.walk import Sentences

STEPS = 6


class TextShape(NamedTuple):
    """One language's vocabulary size, and its part of a step."""

    words: int
    sentences: int
    length: int


class Trial(NamedTuple):
    seconds_per_step: float
    metrics: dict[str, float]  # after the last step


def try_steps(
    shapes: Sequence[TextShape],
    model: ModelSettings,
    optimiser: OptimiserSettings,
    device: torch.device,
    bf16: bool = False,
) -> Trial:
    """Train on one batch over and over. Without dropout, all devices should end alike."""
    rng = np.random.default_rng(0)
    vocabularies, batch = [], []
    for number, (words, sentences, length) in enumerate(shapes):
        spellings = ["".join(row) for row in rng.choice(list(string.ascii_lowercase), (words, 7))]
        counts = 5 * words // np.arange(1, words + 1)
        vocabularies.append(Vocabulary(str(number), spellings, counts, words))
        ids = torch.from_numpy(rng.choice(words, (sentences, length), p=counts / counts.sum()))
        batch.append(Sentences(ids, torch.full((sentences,), length)))
    torch.default_generator.manual_seed(0)
    network = MultilingualLM(vocabularies, model).to(device)
    updater, times = build_optimiser(network, optimiser), []
    with flushed_denormals():
        for _ in range(STEPS):
            start = time.perf_counter()
            step = network.collator(batch, rng, is_fixed=device.type == "cuda")
            take_step(network, updater, step.to(device), optimiser.clip_norm, bf16)
            network.table.weight[0, 0].item()  # waits for the device
            times.append(time.perf_counter() - start)
    with torch.no_grad():
        step = network.collator([Sentences(*(part[:4] for part in each)) for each in batch])
        metrics = held_out_metrics(network.eval(), network(step.to(device)), step)
    return Trial(statistics.median(times[1:]), metrics)


def take_step(
    network: MultilingualLM, optimiser: Optimizer, step: Step, clip_norm: float, bf16: bool = False
) -> None:
    """What the Trainer does with the module, without the Trainer."""
    with torch.autocast(step.layout.buffer.device.type, torch.bfloat16) if bf16 else nullcontext():
        loss = network(step).sum()
    optimiser.zero_grad()
    loss.backward()
    clip_gradients(network.parameters(), clip_norm)
    optimiser.step()
