"""What a checkpoint holds, and how to read it without Lightning."""

import pickle
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch

from mlm_clwe.corpus.cache import load_corpora
from mlm_clwe.corpus.corpus import Vocabulary
from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import PathLike
from mlm_clwe.lm.network import MultilingualLM
from mlm_clwe.lm.settings import ModelSettings, OptimiserSettings
from mlm_clwe.settings import field_kinds
from mlm_clwe.text.policy import TextPolicy

KEY = "mlm_clwe"
FORMAT_VERSION = 2


@dataclass
class Progress:
    """How far training has come. Every process holds the same values."""

    step: int = 0
    tokens: int = 0
    seconds: float = 0.0
    finished: bool = False
    epoch_losses: list[float] = field(default_factory=list)
    loss_sum: float = 0.0  # of the epoch under way
    predictions: float = 0.0
    metrics: dict[str, float] = field(default_factory=dict)  # the latest on held-out text
    batch_scale: float = 1.0  # as the hardware chose it at the start
    hardware: dict[str, Any] = field(default_factory=dict)


def plain_vocabularies(vocabularies: Sequence[Vocabulary]) -> list[dict[str, Any]]:
    """In types that load without running code. No word holds a line break."""
    return [
        {
            "language": each.language,
            "words": "\n".join(each.words),
            "counts": torch.tensor(each.counts),
            "size": each.size,
            "policy": asdict(each.policy),
        }
        for each in vocabularies
    ]


def _vocabulary(language: str, words: str, counts: Any, size: int, policy: Any) -> Vocabulary:
    own = language, words.split("\n"), counts.numpy().copy(), size
    return Vocabulary(*own, policy=TextPolicy.from_dict(policy))


class Checkpoint:
    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        try:
            self._content = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
            self._own = self._content[KEY]
            self._version = self._own["format_version"]
        except (FileNotFoundError, PermissionError):
            raise
        except (OSError, RuntimeError, LookupError, TypeError, pickle.UnpicklingError):
            raise ClweError(f"{path}: damaged, or not a checkpoint of mlm-clwe") from None
        if self._version not in range(1, FORMAT_VERSION + 1):
            raise ClweError(
                f"{path}: has format {self._version}; this version reads up to {FORMAT_VERSION}"
            )
        self.progress = Progress(**self._own["progress"])
        self.settings: dict[str, Any] = self._own["settings"]
        """By their full names: the model's and the optimiser's, and the rest if a run wrote it."""
        self.can_resume = "optimizer_states" in self._content

    def _section(self, name: str, kind: Any) -> Any:
        stored = (key for key in field_kinds(kind) if f"{name}.{key}" in self.settings)
        return kind(**{key: self.settings[f"{name}.{key}"] for key in stored})

    def vocabularies(self) -> Sequence[Vocabulary]:
        if self._version > 1:
            return [_vocabulary(**each) for each in self._own["vocabularies"]]
        # Format 1 left the words in its run: the one around the file, or the one that wrote it.
        for run in (self.path.resolve().parent.parent, Path(self.settings["out"])):
            if (tokens := run / "tokens").is_dir():
                return load_corpora(tokens)
        raise ClweError(f"{self.path}: its words are kept in {tokens}, which is missing")

    def arguments(self) -> dict[str, Any]:
        """Those with which the module was made, but for the anchors, which its state holds."""
        return {
            "vocabularies": self.vocabularies(),
            "model": self._section("model", ModelSettings),
            "optimiser": self._section("optimiser", OptimiserSettings),
            "seed": self.settings["seed"],
        }

    def restore(self, module: torch.nn.Module, prefix: str = "") -> None:
        """Give `module` the weights whose names start with `prefix`."""
        stored = self._content["state_dict"].items()
        weights = {name.removeprefix(prefix): v for name, v in stored if name.startswith(prefix)}
        try:
            module.load_state_dict(weights)
        except RuntimeError:
            raise ClweError(f"{self.path}: was trained with other text or another model") from None

    def network(self) -> MultilingualLM:
        """On the CPU, in evaluation mode."""
        network = MultilingualLM(self.vocabularies(), self._section("model", ModelSettings))
        self.restore(network, "network.")
        return network.eval()
