"""One method on one task with one seed: its folder, its check, and its run."""

import hashlib
import json
import logging
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from mlm_clwe.comparison.study import Method, Task
from mlm_clwe.config import build_config
from mlm_clwe.corpus.prepare import check_sources
from mlm_clwe.corpus.settings import CorpusSettings
from mlm_clwe.corpus.sources import find_files
from mlm_clwe.errors import ClweError
from mlm_clwe.evaluation.spaces import Space, open_pair
from mlm_clwe.io.files import PathLike, read_json, write_json
from mlm_clwe.mapping.recipe import load_recipe, name_of
from mlm_clwe.pipeline.align import align
from mlm_clwe.pipeline.train import train
from mlm_clwe.run.layout import SUMMARY

logger = logging.getLogger(__name__)

_RECORD = "cell.json"


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()


def _stamp(path: PathLike) -> object:
    """Tells whether an input has changed. A built-in recipe is no file, and is known by name."""
    status = Path(path).stat() if Path(path).is_file() else None
    return [status.st_size, status.st_mtime_ns] if status else path


@dataclass(frozen=True)
class Cell:
    task_name: str
    task: Task
    method_name: str
    method: Method
    seed: int
    out: Path

    def __str__(self) -> str:
        return f"{self.method_name} on {self.task_name}, seed {self.seed}"

    @property
    def folder(self) -> Path:
        return self.out / "cells" / self.task_name / self.method_name / f"seed-{self.seed}"

    @property
    def record(self) -> dict[str, Any]:
        """What it was made from, the seconds that it took, and its error if it broke."""
        path = self.folder / _RECORD
        return read_json(path) if path.exists() else {}

    @property
    def is_done(self) -> bool:
        return bool(self.method.aligned) or (self.folder / "run" / SUMMARY).exists()

    @cached_property
    def reads_text(self) -> bool:
        if self.method.recipe:
            recipe = load_recipe(self.method.recipe, self.method.settings)
            joint = recipe.vectors.model == "counts" or recipe.vectors.corpus != "separate"
            return joint or not self.task.vectors
        return bool(self.method.preset)

    @property
    def inputs(self) -> Mapping[str, str]:
        if not self.method.aligned:
            return self.task.corpora if self.reads_text else self.task.vectors
        path = self.method.aligned.replace("{task}", self.task_name)
        path = path.replace("{seed}", str(self.seed))
        return {name: path.replace("{language}", name) for name in self.task.languages}

    @property
    def known_pairs(self) -> dict[str, str]:
        if not self.method.supervised:
            return {}
        return {self.task.languages[1]: self.task.seed_dictionary}

    @cached_property
    def origin(self) -> str:
        """A digest of everything that the cell's vectors depend on."""
        inputs: list[PathLike] = list(self.inputs.values())
        if self.reads_text:
            inputs = [file for source in inputs for file in find_files(source)]
        paths = [*inputs, *self.known_pairs.values(), self.method.recipe]
        return digest([asdict(self.method), list(self.inputs), list(map(_stamp, paths))])

    def check(self) -> None:
        """Whatever can be found wrong before the long work."""
        method = self.method
        if method.supervised and not self.task.seed_dictionary:
            raise ClweError("a supervised method needs the task's seed_dictionary")
        if method.recipe and not method.supervised:
            seed = load_recipe(method.recipe, method.settings).seed
            if name_of(seed) == "dictionary":
                raise ClweError("this recipe starts from known pairs; add `supervised: true`")
        if not self.inputs:
            raise ClweError("this method reads raw text, but the task has no corpora")
        if self.reads_text:
            config = build_config(method.settings, method.preset) if method.preset else None
            check_sources(self.inputs, config.corpus if config else CorpusSettings())
        elif missing := [path for path in self.inputs.values() if not Path(path).is_file()]:
            raise ClweError(f"{missing[0]}: there is no such file")
        if (self.folder / "run").exists() and self.record.get("origin") != self.origin:
            raise ClweError(
                f"{self.folder} was made from other settings or files; "
                "remove it, or give the method a new name"
            )

    def run(self, device: str) -> None:
        """Make the run, or record why that failed. An interrupted training goes on."""
        folder, method = self.folder / "run", self.method
        seconds = self.record.get("seconds", 0.0) if folder.exists() else 0.0
        record = {"origin": self.origin, "seconds": seconds}
        write_json(self.folder / _RECORD, record)
        started = time.perf_counter()
        try:
            if method.preset:
                train(
                    self.inputs,
                    folder,
                    preset=method.preset,
                    seed=self.seed,
                    dictionaries=self.known_pairs or None,
                    settings={"trainer.accelerator": device, **method.settings},
                    resume=True,
                )
            else:
                align(
                    self.inputs,
                    folder,
                    method.recipe,
                    dictionary=self.known_pairs,
                    text=self.reads_text,
                    settings=method.settings,
                    seed=self.seed,
                    device=device,
                )
        except (ClweError, RuntimeError, MemoryError) as error:
            record["error"] = str(error).partition("\n")[0] or type(error).__name__
            logger.warning("%s broke: %s", self, record["error"])
        finally:
            record["seconds"] = round(seconds + time.perf_counter() - started, 1)
            write_json(self.folder / _RECORD, record)

    def spaces(self) -> tuple[Space, Space]:
        languages = self.task.languages
        if self.method.aligned:
            source, target = self.inputs.values()
            return open_pair(source, target, languages)
        return open_pair(self.folder / "run", languages=languages)
