"""A run's own settings: `config.yaml`, and what of it a later command goes on with."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mlm_clwe.config import Config, Values, build_config, nest, read_values
from mlm_clwe.corpus.sources import DATASET_PREFIX
from mlm_clwe.io.files import PathLike, atomic_write
from mlm_clwe.io.yaml import dump_yaml
from mlm_clwe.run.layout import CONFIG

# These name code to import, so only the user may give them, and never a stored file.
CLASS_SETTINGS = ("model.class_path", "model.init_args", "optimizer.", "lr_scheduler.")


def save_config(config: Config) -> None:
    """With paths that hold in any working folder."""
    content = nest(config.values() | {"out": _absolute(config.out)})
    for name, paths in content["data"].items():
        content["data"][name] = {language: _absolute(path) for language, path in paths.items()}
    with atomic_write(config.folder / CONFIG) as file:
        file.write(dump_yaml(content))


def _absolute(path: str) -> str:
    return path if path.startswith((DATASET_PREFIX, "~")) else str(Path(path).absolute())


def read_config(folder: PathLike) -> Config:
    """The settings of the run in `folder`, wherever it has been moved."""
    return build_config(read_values(Path(folder, CONFIG)) | {"out": str(folder)})


def carried_over(stored: Mapping[str, Any]) -> Values:
    """Stored settings without their hardware, and without the classes that they name."""
    dropped = ("trainer.", *CLASS_SETTINGS)
    return {key: value for key, value in stored.items() if not key.startswith(dropped)}


def stored_values(out: PathLike) -> Values:
    """What the run in `out`, if there is one, goes on with unless told otherwise."""
    is_run = out and Path(out, CONFIG).is_file()
    return carried_over(read_values(Path(out, CONFIG))) if is_run else {}


def run_config(values: Values, resume: bool) -> Config:
    """With `resume`, `values` are laid over those of the run that they name."""
    return build_config((stored_values(values.get("out", "")) if resume else {}) | values)


def run_of_checkpoint(path: PathLike, settings: Mapping[str, Any]) -> Path | None:
    """The run around a checkpoint, or else the one that wrote it."""
    if "out" not in settings:  # A Trainer of the user's own wrote it.
        return None
    places = (*Path(path).resolve().parents[1:3], Path(settings["out"]))
    return next((place for place in places if (place / CONFIG).is_file()), None)
