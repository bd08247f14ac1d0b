"""The device, the precision and the batch of a run: the user's choice, or else the hardware's."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import torch

from mlm_clwe.lm.plan import Budget
from mlm_clwe.lm.settings import ModelSettings, OptimiserSettings, TrainingSettings
from mlm_clwe.lm.trial import TextShape, try_steps
from mlm_clwe.tensors import choose_device, has_fast_bf16

logger = logging.getLogger(__name__)

_CPU, _MPS = torch.device("cpu"), torch.device("mps")
_USUAL_STEP = [TextShape(words=2000, sentences=64, length=20)] * 2
_TOLERANCE = 0.02
_CLEAR_GAIN = 1.25  # times the CPU's speed; nearer to it, the choice would change from run to run
_GPU_BATCHES = 8  # default batches that keep one GPU busy
_FEWEST_STEPS = 800  # with fewer, larger steps the same text teaches less


def training_device(
    trainer: Mapping[str, Any], model: ModelSettings, optimiser: OptimiserSettings
) -> torch.device:
    """Given the Trainer's arguments. Unless named, MPS must first beat the CPU in a trial."""
    name = str(trainer.get("accelerator", "auto"))
    is_alone = trainer.get("devices", 1) == 1 and "strategy" not in trainer
    may_use_mps = name == "auto" and is_alone and torch.backends.mps.is_available()
    return _MPS if may_use_mps and beats_cpu(_MPS, model, optimiser) else choose_device(name)


@cache
def beats_cpu(device: torch.device, model: ModelSettings, optimiser: OptimiserSettings) -> bool:
    """Whether `device` trains and validates this model as the CPU does, and faster.

    Which operations MPS has, and gets right, changes with each release of torch and macOS.
    """
    steady = replace(model, dropout=0, embedding_dropout=0)
    try:
        theirs = try_steps(_USUAL_STEP, steady, optimiser, device)
    except (RuntimeError, TypeError) as error:
        logger.info("Not training on %s: %s", device, str(error).partition("\n")[0])
        return False
    ours = try_steps(_USUAL_STEP, steady, optimiser, _CPU)
    agrees = all(
        math.isclose(theirs.metrics[name], value, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE)
        for name, value in ours.metrics.items()
    )
    return agrees and theirs.seconds_per_step * _CLEAR_GAIN < ours.seconds_per_step


def training_precision(trainer: Mapping[str, Any], device: torch.device) -> str:
    return str(trainer.get("precision") or ("bf16-mixed" if has_fast_bf16(device) else "32-true"))


def batch_scale(
    tokens: Sequence[int],
    sentences: Sequence[int],
    settings: TrainingSettings,
    device: torch.device,
    processes: int,
) -> float:
    """How many default batches a step should hold, for corpora of these sizes."""
    room = processes * (_GPU_BATCHES if device.type == "cuda" else 1)
    if settings.max_steps:  # A larger batch would then mean more text.
        return 1.0
    return min(max(Budget(tokens, sentences, settings).steps / _FEWEST_STEPS, 1.0), room)
