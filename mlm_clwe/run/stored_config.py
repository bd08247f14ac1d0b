"""A run's own settings: `config.yaml`, and what of it a later command goes on with."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from mlm_clwe.config import Config, Values, build_config, gather_values, nest
from mlm_clwe.corpus.sources import DATASET_PREFIX
from mlm_clwe.io.files import PathLike
from mlm_clwe.io.yaml import write_yaml
from mlm_clwe.run.layout import CONFIG, PATHS

# These name code to import, so only the user may give them, and never a stored file.
CLASS_SETTINGS = ("model.class_path", "model.init_args", "optimizer.", "lr_scheduler.")
_INPUTS = "data."


def save_config(config: Config) -> None:
    """Full paths, which hold in any working folder, are kept apart from what may be shared."""
    full = {
        name: _each_string(value, _absolute) if name.startswith(("out", _INPUTS)) else value
        for name, value in config.values().items()
    }
    public = shareable(full)
    private = {name: value for name, value in full.items() if value != public[name]}
    write_yaml(config.folder / PATHS, nest(private))
    write_yaml(config.folder / CONFIG, nest(public))


def shareable(values: Values) -> Values:
    """The settings with nothing of the user's machine: of a path, only the last name stays."""
    inputs = {
        name: _each_string(value, lambda path: _last_name(_absolute(path)))
        for name, value in values.items()
        if name.startswith(_INPUTS)
    }
    arguments = {
        name: _each_string(value, _last_name)
        for name, value in values.items()
        if name.startswith(("trainer.", *CLASS_SETTINGS))
    }
    return values | inputs | arguments | {"out": ""}


def _each_string(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _each_string(each, change) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_each_string(each, change) for each in value]
    return change(value) if isinstance(value, str) else value


def _absolute(path: str) -> str:
    return path if path.startswith((DATASET_PREFIX, "~")) else str(Path(path).absolute())


def _last_name(text: str) -> str:
    path = Path(text.removeprefix(DATASET_PREFIX))
    return path.name if path.is_absolute() or text.startswith("~") else text


def with_paths(files: Iterable[PathLike]) -> Iterator[PathLike]:
    """Files of settings. A run's own is followed by its full paths, if the run still has them."""
    for file in files:
        yield file
        if Path(file).name == CONFIG and (paths := Path(file).parent / PATHS).is_file():
            yield paths


def _read_stored(folder: PathLike) -> Values:
    # Format 1 had no such setting, and read every line.
    return {"corpus.keep_lines": "all"} | gather_values(
        {}, files=with_paths([Path(folder, CONFIG)])
    )


def read_config(folder: PathLike) -> Config:
    """The settings of the run in `folder`, wherever it has been moved."""
    return build_config(_read_stored(folder) | {"out": str(folder)})


def carried_over(stored: Mapping[str, Any]) -> Values:
    """Stored settings without their hardware, and without the classes that they name."""
    dropped = ("trainer.", *CLASS_SETTINGS)
    return {key: value for key, value in stored.items() if not key.startswith(dropped)}


def stored_values(out: PathLike) -> Values:
    """What the run in `out`, if there is one, goes on with unless told otherwise."""
    is_run = out and Path(out, CONFIG).is_file()
    return carried_over(_read_stored(out)) if is_run else {}


def run_config(values: Values, resume: bool) -> Config:
    """With `resume`, `values` are laid over those of the run that they name."""
    return build_config((stored_values(values.get("out", "")) if resume else {}) | values)


def run_of_checkpoint(path: PathLike, settings: Mapping[str, Any]) -> Path | None:
    """The run around a checkpoint, or else the one that it names."""
    if "out" not in settings:  # A Trainer of the user's own wrote it.
        return None
    places = [*Path(path).resolve().parents[1:3], *map(Path, filter(None, [settings["out"]]))]
    return next((place for place in places if (place / CONFIG).is_file()), None)
