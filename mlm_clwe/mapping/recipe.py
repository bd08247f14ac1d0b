"""A mapping method as data: which parts, with which options."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, is_dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import PathLike
from mlm_clwe.io.yaml import read_yaml
from mlm_clwe.mapping.methods import SEEDS, SOLVERS
from mlm_clwe.mapping.normalise import NORMALISERS
from mlm_clwe.mapping.settings import (
    RECIPES,
    RetrofitSettings,
    SelfLearningSettings,
    VectorSettings,
)
from mlm_clwe.settings import Count, checked, checked_options, field_kinds

_METHODS: dict[str, Mapping[str, Callable]] = {
    "seed": SEEDS,
    "reseed": SEEDS,
    "loop_solver": SOLVERS,
    "solver": SOLVERS,
}
_SETTINGS = {
    "vectors": VectorSettings,
    "self_learning": SelfLearningSettings,
    "retrofit": RetrofitSettings,
}
_OPTIONAL = ("reseed", "self_learning", "retrofit")


def name_of(method: partial) -> str:
    return method.func.__name__.replace("_", "-")


@dataclass(frozen=True)
class Recipe:
    """The stages, in the order in which they run. A method is a function with its options."""

    vectors: VectorSettings = VectorSettings()
    """How vectors are made, when the input is raw text."""
    normalise: tuple[str, ...] = ("unit", "centre", "unit")
    """Steps among `NORMALISERS`; "iterative" is five rounds of "unit" and "centre"."""
    seed: partial = partial(SEEDS["dictionary"])
    """Finds the first pairs. Every seed returns pairs, so any seed suits any solver."""
    reseed: partial | None = None
    """A second seed method, which starts from the map that the first one implies."""
    self_learning: SelfLearningSettings | None = None
    loop_solver: partial = partial(SOLVERS["procrustes"])
    """The solver inside the self-learning loop."""
    restarts: Count = 1
    """Seed and self-learn this many times; the best dictionary-free score wins.

    Restarts self-learn on 2,000 words, and only the best goes on."""
    renormalise: tuple[str, ...] = ()
    """Normalise the input anew in this way, and let self-learning go on from the pairs found."""
    solver: partial = partial(SOLVERS["procrustes"])
    """The solver that makes the final map."""
    languages: Literal["hub", "incremental", "generalised"] = "hub"
    """How three languages or more are joined. Pairs are always found with the first, the hub.

    "hub" maps each onto it by `solver`, or by a rotation if that would move the hub. "incremental"
    rotates each to fit all before it, and "generalised" goes on to refit each to all the others."""
    retrofit: RetrofitSettings | None = None
    """After the map, move each word towards its translations."""

    def to_dict(self) -> dict[str, Any]:
        """Plain data with every option spelt out; `load_recipe` reads it back."""

        def plain(value: Any) -> Any:
            if isinstance(value, partial):
                defaults = value.func.__kwdefaults__ or {}
                return {"method": name_of(value), **defaults, **value.keywords}
            if is_dataclass(value) and not isinstance(value, type):
                return asdict(value)
            return list(value) if isinstance(value, tuple) else value

        return {name: plain(value) for name, value in vars(self).items()}


def _one_of(what: str, name: Any, known: Mapping[str, Any]) -> Any:
    if not isinstance(name, str) or name not in known:
        raise ClweError(f"there is no {what} {name!r}; choose from {', '.join(known)}")
    return known[name]


def _stage(name: str, content: Any, kind: Any) -> Any:
    if content is None and name in _OPTIONAL:
        return None
    if name in ("normalise", "renormalise"):
        if not isinstance(content, list):
            raise ClweError("expected a list, such as [unit, centre]")
        return tuple(step for step in content if _one_of("step", step, NORMALISERS))
    if name not in _METHODS and name not in _SETTINGS:
        return checked(name, content, kind)
    if not isinstance(content, dict):
        raise ClweError(f"expected a mapping of options, not {content!r}")
    if name in _SETTINGS:
        return _SETTINGS[name](**checked_options(content, field_kinds(_SETTINGS[name])))
    given = dict(content)
    function = _one_of("method", given.pop("method", None), _METHODS[name])
    kinds = {key: function.__annotations__[key] for key in function.__kwdefaults__ or {}}
    return partial(function, **checked_options(given, kinds))


def _overlay(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Options add to a stage's own, unless they come with another method."""
    stages = dict(base)
    for key, content in changes.items():
        name, _, option = str(key).partition(".")
        if option:
            content = {option: content}
        elif name in _METHODS and isinstance(content, str):
            content = {"method": content}
        old = stages.get(name, {"method": "procrustes"} if name.endswith("solver") else None)
        if isinstance(content, dict) and isinstance(old, dict):
            same_method = content.get("method") in (None, old.get("method"))
            content = old | content if same_method else content
        stages[name] = content
    return stages


def _read(path: PathLike) -> dict[str, Any]:
    content = read_yaml(path)
    if not isinstance(content, dict):
        raise ClweError(f"{path}: expected the stages of a recipe, such as `seed: identical`")
    return content


def _with_ancestors(stages: Mapping[str, Any]) -> dict[str, Any]:
    own = dict(stages)
    if "extends" not in own:
        return _overlay({}, own)
    parent = _one_of("recipe", own.pop("extends"), RECIPES)
    return _overlay(_with_ancestors(_read(parent)), own)


def load_recipe(
    source: PathLike | Mapping[str, Any], changes: Mapping[str, Any] | None = None
) -> Recipe:
    """A named recipe, a YAML file or its content, with `changes` such as {"seed.words": 500}."""
    if isinstance(source, Mapping):
        origin, stages = "the recipe", source
    elif source in RECIPES or not (Path(source).suffix or Path(source).exists()):
        origin, stages = f"recipe {source}", _read(_one_of("recipe", str(source), RECIPES))
    else:
        origin, stages = str(source), _read(source)
    kinds, built = field_kinds(Recipe), {}
    place = origin
    try:
        for name, content in _overlay(_with_ancestors(stages), changes or {}).items():
            place = origin
            kind = _one_of("stage", name, kinds)
            place = f"{origin}, {name}"
            built[name] = _stage(name, content, kind)
    except ClweError as error:
        raise ClweError(f"{place}: {error}") from None
    recipe = Recipe(**built)
    methods = (recipe.seed, recipe.reseed, recipe.loop_solver, recipe.solver)
    if recipe.vectors.model != "counts" and any(m and "profiles" in name_of(m) for m in methods):
        raise ClweError(f"{origin}: profiles are rows of counts; set vectors.model to counts")
    loop = recipe.self_learning
    if loop and loop.first_axes and name_of(recipe.loop_solver) == "profiles":
        raise ClweError(f"{origin}: profiles need their columns; set self_learning.first_axes to 0")
    return recipe
