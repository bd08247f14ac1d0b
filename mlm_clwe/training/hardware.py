"""The device and the precision of a run: the user's choice, or else the hardware's."""

import torch

from mlm_clwe.retrieval.hardware import choose_device, has_fast_bf16
from mlm_clwe.training.config import Config


def run_device(config: Config) -> torch.device:
    """The device that `trainer.accelerator` names, for every stage."""
    name = str(config.trainer.get("accelerator", "auto"))
    if name == "gpu":
        name = "mps" if torch.backends.mps.is_available() else "cuda"
    return choose_device(name)


def run_precision(config: Config) -> str:
    automatic = "bf16-mixed" if has_fast_bf16(run_device(config)) else "32-true"
    return str(config.trainer.get("precision") or automatic)
