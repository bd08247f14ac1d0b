"""A few steps on random text, to learn how a device copes with the model."""

import statistics
import string
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from mlm_clwe.corpus.corpus import Vocabulary
from mlm_clwe.lm.network import MultilingualLM, Sentences
from mlm_clwe.lm.optimiser import build_optimiser, clip_gradients
from mlm_clwe.lm.precision import flushed_denormals
from mlm_clwe.lm.settings import ModelSettings, OptimiserSettings

STEPS = 6


class TextShape(NamedTuple):
    """One language's vocabulary size, and its part of a step."""

    words: int
    sentences: int
    length: int


class Trial(NamedTuple):
    seconds_per_step: float
    last_loss: float


def try_steps(
    shapes: Sequence[TextShape],
    model: ModelSettings,
    optimiser: OptimiserSettings,
    device: torch.device,
    bf16: bool = False,
) -> Trial:
    """Train on one batch over and over. Without dropout, all devices should reach one loss."""
    rng = np.random.default_rng(0)
    vocabularies, batch = [], []
    for words, sentences, length in shapes:
        spellings = ["".join(row) for row in rng.choice(list(string.ascii_lowercase), (words, 7))]
        counts = 5 * words // np.arange(1, words + 1)
        vocabularies.append(Vocabulary("", spellings, counts, words))
        ids = torch.from_numpy(rng.choice(words, (sentences, length), p=counts / counts.sum()))
        batch.append(Sentences(ids, torch.full((sentences,), length)))
    torch.default_generator.manual_seed(0)
    network = MultilingualLM(vocabularies, model).to(device)
    updater, times = build_optimiser(network, optimiser), []
    with flushed_denormals():
        for _ in range(STEPS):
            start = time.perf_counter()
            with torch.autocast(device.type, torch.bfloat16, enabled=bf16):
                loss = network(batch)[0].sum()
            updater.zero_grad()
            loss.backward()
            clip_gradients(network.parameters(), optimiser.clip_norm)
            updater.step()
            last_loss = loss.item()  # waits for the device
            times.append(time.perf_counter() - start)
    return Trial(statistics.median(times[1:]), last_loss)
