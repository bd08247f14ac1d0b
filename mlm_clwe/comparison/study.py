"""A study file: the tasks, the methods and the seeds to compare."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import PathLike
from mlm_clwe.io.yaml import read_yaml
from mlm_clwe.retrieval.settings import Rule
from mlm_clwe.settings import Seed, checked_options, field_kinds
from mlm_clwe.text.languages import language_codes

Section = TypeVar("Section", "Task", "Method", "Study")

_NAME = re.compile(r"\w[\w .+-]*")


@dataclass(frozen=True)
class Task:
    """Two languages, and the gold pairs from the first to the second."""

    dictionary: str = ""
    corpora: dict[str, str] = field(default_factory=dict)
    """The text that presets train on; recipes too, unless `vectors` is given."""
    vectors: dict[str, str] = field(default_factory=dict)
    """Monolingual vectors, for recipes to align."""
    reverse_dictionary: str = ""
    """Gold pairs from the second language to the first; by default `dictionary` reversed."""
    seed_dictionary: str = ""
    """Known pairs, for supervised methods. Their words are no queries for any method."""

    def __post_init__(self) -> None:
        if not self.dictionary:
            raise ClweError("needs a dictionary")
        given = [paths for paths in (self.corpora, self.vectors) if paths]
        if not given or any(len(paths) != 2 or list(paths) != self.languages for paths in given):
            raise ClweError("needs corpora or vectors, or both, for the same two languages")

    @property
    def languages(self) -> list[str]:
        return language_codes(self.corpora or self.vectors)


@dataclass(frozen=True)
class Method:
    preset: str = ""
    """A preset of `train`."""
    recipe: str = ""
    """A recipe of `align`."""
    aligned: str = ""
    """Vectors aligned elsewhere: a path with `{language}`, and perhaps `{task}` and `{seed}`."""
    settings: dict[str, Any] = field(default_factory=dict)
    """Changes to the preset or the recipe."""
    supervised: bool = False
    """Give the method the task's `seed_dictionary`."""

    def __post_init__(self) -> None:
        if sum(map(bool, (self.preset, self.recipe, self.aligned))) != 1:
            raise ClweError("needs exactly one of preset, recipe and aligned")
        if self.aligned and ("{language}" not in self.aligned or self.settings or self.supervised):
            raise ClweError("aligned needs {language} in its path, and takes no other key")


@dataclass(frozen=True)
class Study:
    tasks: dict[str, Task] = field(default_factory=dict)
    methods: dict[str, Method] = field(default_factory=dict)
    """The first is the one that the others are tested against."""
    seeds: list[Seed] = field(default_factory=lambda: [0])
    retrieval: Rule = "csls"

    def __post_init__(self) -> None:
        if not (self.tasks and self.methods and self.seeds):
            raise ClweError("needs tasks and methods, and one seed or more")
        if len(set(self.seeds)) < len(self.seeds):
            raise ClweError("a seed is given twice")
        for names in (self.tasks, self.methods):
            for name in names:
                if not isinstance(name, str) or not _NAME.fullmatch(name):
                    raise ClweError(f"{name!r} names a folder: use letters, digits and . + - _")


def read_study(source: PathLike | Mapping[str, Any]) -> Study:
    content, place = (
        (source, "the study") if isinstance(source, Mapping) else (read_yaml(source), str(source))
    )
    # Tasks and methods are built afterwards, so that an error can name the one at fault.
    study = _build(Study, content, place, tasks=dict[str, Any], methods=dict[str, Any])
    return replace(
        study,
        tasks={n: _build(Task, each, f"{place}, task {n}") for n, each in study.tasks.items()},
        methods={
            n: _build(Method, each, f"{place}, method {n}") for n, each in study.methods.items()
        },
    )


def _build(kind: type[Section], content: object, place: str, **raw_types: Any) -> Section:
    try:
        return kind(**checked_options(content, field_kinds(kind) | raw_types, "key"))
    except ClweError as error:
        raise ClweError(f"{place}: {error}") from None
