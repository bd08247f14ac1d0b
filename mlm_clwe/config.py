"""All the settings of the method and of a run, from YAML and `section.key` overrides. No torch."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, is_dataclass
from pathlib import Path
from typing import Any, Literal

from mlm_clwe.anchors.settings import AnchorSettings
from mlm_clwe.corpus.settings import CorpusSettings
from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import PathLike
from mlm_clwe.io.yaml import read_yaml
from mlm_clwe.lm.settings import ModelSettings, OptimiserSettings, TrainingSettings
from mlm_clwe.parallel.settings import ParallelSettings
from mlm_clwe.refine.settings import RefineSettings
from mlm_clwe.settings import Seed, Settings, checked, checked_options, field_kinds

PRESETS = {path.stem: path for path in sorted(Path(__file__).with_name("presets").glob("*.yaml"))}

Values = dict[str, Any]
"""Settings by their full names, such as {"seed": 1, "model.layers": 2}."""
Precision = Literal[32, "32", "32-true", "bf16", "bf16-mixed"] | None


@dataclass(frozen=True)
class Inputs(Settings):
    """The files that a run learns from."""

    corpora: dict[str, str] = field(default_factory=dict)
    """The text of each language. The first language is the hub."""
    dictionaries: dict[str, str] = field(default_factory=dict)
    """For a language other than the hub, a file of known (hub word, own word) pairs."""
    parallel: dict[str, str] = field(default_factory=dict)
    """For two languages or more, texts that translate each other line by line or verse by verse."""


@dataclass(frozen=True)
class Stages(Settings):
    """Which stages of the method run."""

    anchors: bool = True
    """Induce word pairs from counts and spelling."""
    lstm: bool = True
    """Train the language model."""
    refine: bool = True
    """Join the counts with the LSTM's vectors; without anchors, run Procrustes self-learning."""
    cross_validation: bool = True
    """Measure accuracy on a dictionary's pairs, which costs two more searches for anchors."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.lstm and not (self.anchors and self.refine):
            raise ClweError("lstm can be off only if anchors and refine are on to make the vectors")


@dataclass(frozen=True)
class ModuleSettings(ModelSettings):
    """The class and the shape of the multilingual language model."""

    class_path: str | None = None
    """A subclass of JointLanguageModel to train in its place, as `module.Class`."""
    init_args: dict[str, Any] = field(default_factory=dict)
    """The arguments that this subclass adds."""


@dataclass(frozen=True)
class Config:
    """The layout of `config.yaml`, which `train`, `prepare` and `fit` all read."""

    out: str = ""
    seed: Seed = 0
    data: Inputs = field(default_factory=Inputs)
    stages: Stages = field(default_factory=Stages)
    corpus: CorpusSettings = field(default_factory=CorpusSettings)
    anchors: AnchorSettings = field(default_factory=AnchorSettings)
    model: ModuleSettings = field(default_factory=ModuleSettings)
    optimiser: OptimiserSettings = field(default_factory=OptimiserSettings)
    training: TrainingSettings = field(default_factory=TrainingSettings)
    refine: RefineSettings = field(default_factory=RefineSettings)
    parallel: ParallelSettings = field(default_factory=ParallelSettings)
    # These are Lightning's, and its parser checks them.
    trainer: dict[str, Any] = field(default_factory=dict)
    optimizer: dict[str, Any] = field(default_factory=dict)
    lr_scheduler: dict[str, Any] = field(default_factory=dict)

    @property
    def folder(self) -> Path:
        if not self.out:
            raise ClweError("name the folder for the run with --out")
        return Path(self.out)

    @property
    def languages(self) -> list[str]:
        return list(self.data.corpora | self.data.parallel)

    @property
    def device(self) -> str:
        return str(self.trainer.get("accelerator", "auto"))

    def values(self) -> Values:
        return flatten(asdict(self))


SECTIONS: dict[str, Any] = {
    name: kind for name, kind in field_kinds(Config).items() if is_dataclass(kind)
}
LIGHTNING_SECTIONS = ("trainer", "optimizer", "lr_scheduler")
_KINDS = {"out": str, "seed": Seed} | {
    f"{section}.{name}": kind
    for section, settings in SECTIONS.items()
    for name, kind in field_kinds(settings).items()
}
_TRAINER_TO_SETTING = {
    "max_epochs": "training.epochs",
    "max_steps": "training.max_steps",
    "gradient_clip_val": "optimiser.clip_norm",
}


def flatten(sections: Mapping[str, Any]) -> Values:
    values: Values = {}
    for name, content in sections.items():
        if name in (*SECTIONS, *LIGHTNING_SECTIONS) and isinstance(content, Mapping | None):
            values |= {f"{name}.{key}": value for key, value in (content or {}).items()}
        else:
            values[str(name)] = content
    return values


def nest(values: Mapping[str, Any]) -> dict[str, Any]:
    sections: dict[str, Any] = {}
    for key, value in values.items():
        section, _, name = key.partition(".")
        if name:
            sections.setdefault(section, {})[name] = value
        else:
            sections[key] = value
    return sections


def _checked(values: Values) -> Values:
    free = {
        key: Any for key in values if key.startswith(tuple(f"{s}." for s in LIGHTNING_SECTIONS))
    }
    return checked_options(values, _KINDS | free, "setting")


def read_values(path: PathLike) -> Values:
    content = read_yaml(path) or {}
    if not isinstance(content, dict):
        raise ClweError(f"{path}: expected sections of settings, such as `model: {{layers: 2}}`")
    try:
        return _checked(flatten(content))
    except ClweError as error:
        raise ClweError(f"{path}: {error}") from None


def gather_values(
    overrides: Mapping[str, Any], preset: str | None = None, files: Iterable[PathLike] = ()
) -> Values:
    """Later sources win: the preset, the files, the overrides."""
    if preset and preset not in PRESETS:
        raise ClweError(f"there is no preset {preset!r}; choose from {', '.join(PRESETS)}")
    values = read_values(PRESETS[preset]) if preset else {}
    for path in files:
        values |= read_values(path)
    return values | flatten(overrides)


def build_config(settings: Mapping[str, Any] | None = None, preset: str | None = None) -> Config:
    """`settings` override the preset by name, as in {"anchors.words": 2000, "seed": 1}."""
    values = gather_values(settings or {}, preset)
    # These have settings of their own, so that a run's plan and its resumption know of them.
    for name, setting in _TRAINER_TO_SETTING.items():
        if (value := values.pop(f"trainer.{name}", None)) not in (None, -1):
            values[setting] = value
    checked("trainer.precision", values.get("trainer.precision"), Precision)
    sections = nest(_checked(values))
    if "lr_scheduler" in sections and "optimizer" not in sections:
        raise ClweError("lr_scheduler needs an optimizer too; or else set training.schedule")
    for name in sections.keys() & SECTIONS.keys():
        try:
            sections[name] = SECTIONS[name](**sections[name])
        except ClweError as error:
            raise ClweError(f"{name}: {error}") from None
    return Config(**sections)
