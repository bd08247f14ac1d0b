"""What a checkpoint holds, and how to read it without Lightning."""

import pickle
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from mlm_clwe.core.errors import ClweError
from mlm_clwe.core.files import PathLike
from mlm_clwe.core.run import FORMAT_VERSION
from mlm_clwe.corpus.cache import load_corpora
from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.lm.model import MultilingualLM, Vocabulary
from mlm_clwe.lm.settings import ModelSettings
from mlm_clwe.training.config import Config, build_config
from mlm_clwe.training.folder import CHECKPOINT, TOKENS

KEY = "mlm_clwe"


@dataclass
class Progress:
    """How far training has come. Every process holds the same values, but for `metrics`."""

    step: int = 0
    tokens: int = 0
    seconds: float = 0.0
    finished: bool = False
    epoch_losses: list[float] = field(default_factory=list)
    loss_sum: float = 0.0  # of the epoch under way
    predictions: float = 0.0
    metrics: dict[str, float] = field(default_factory=dict)  # the latest on held-out text
    hardware: dict[str, Any] = field(default_factory=dict)


def build_network(corpora: Sequence[Corpus], settings: ModelSettings) -> MultilingualLM:
    return MultilingualLM([Vocabulary(c.words, c.counts, c.size) for c in corpora], settings)


class Checkpoint:
    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        try:
            stored = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
            version = stored[KEY]["format_version"]
        except (FileNotFoundError, PermissionError):
            raise
        except (OSError, RuntimeError, LookupError, TypeError, pickle.UnpicklingError):
            raise ClweError(f"{path}: damaged, or not a checkpoint of mlm-clwe") from None
        if version != FORMAT_VERSION:
            raise ClweError(f"{path}: has format {version}; this version reads {FORMAT_VERSION}")
        self.progress = Progress(**stored[KEY]["progress"])
        self._settings = stored[KEY]["settings"]
        self._weights = stored["state_dict"]

    @property
    def config(self) -> Config:
        """The settings, pointing at the run around the file or else at the one that wrote it."""
        for folder in (self.path.resolve().parent.parent, Path(self._settings["out"])):
            if (folder / TOKENS).is_dir():
                return build_config(self._settings | {"out": str(folder)})
        raise ClweError(f"{self.path}: its words are kept in {folder / TOKENS}, which is missing")

    def network(self, corpora: Sequence[Corpus]) -> MultilingualLM:
        network = build_network(corpora, self.config.model)
        weights = {name.removeprefix("network."): each for name, each in self._weights.items()}
        try:
            network.load_state_dict(weights)
        except RuntimeError:
            raise ClweError(f"{self.path}: was not trained on {self.config.out}'s text") from None
        return network.eval()


def load_model(folder: PathLike) -> MultilingualLM:
    """The language model of a run, on the CPU and in evaluation mode."""
    if not Path(folder, CHECKPOINT).is_file():
        raise ClweError(f"{folder}: holds no language model; `train` makes one, unless --no-lstm")
    return Checkpoint(Path(folder, CHECKPOINT)).network(load_corpora(Path(folder, TOKENS)))
