"""Settings as users write them: YAML, and values checked against type annotations."""

import math
import re
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import yaml

from mlm_clwe.core.errors import ClweError
from mlm_clwe.core.files import PathLike


class _Loader(yaml.SafeLoader):
    """YAML 1.2's reading of two things: `no` is Norwegian, and `1e-3` is a number."""

    yaml_implicit_resolvers = {
        first: [
            entry for entry in entries if first in list("tTfF") or not entry[0].endswith("bool")
        ]
        for first, entries in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }


_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?\d+(\.\d*)?[eE][-+]?\d+$"), list("-+0123456789")
)


def load_yaml(text: str) -> Any:
    return yaml.load(text, _Loader)


def dump_yaml(content: Any) -> str:
    return yaml.safe_dump(content, sort_keys=False, allow_unicode=True)


def parse_yaml(text: str, origin: PathLike) -> Any:
    try:
        return load_yaml(text)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{origin}, line {mark.line + 1}" if mark else origin
        cause = getattr(error, "problem", str(error).partition("\n")[0])
        raise ClweError(f"{place}: not valid YAML: {cause}") from None


def checked(name: str, value: Any, kind: Any) -> Any:
    """The value, if it is of the annotated `kind`."""
    if isinstance(value, float) and value.is_integer() and not _fits(value, kind):
        value = int(value)  # as in `max_tokens: 1e9`
    if not _fits(value, kind):
        raise ClweError(f"{name} must be {_describe(kind)}, not {value!r}")
    return value


def _fits(value: Any, kind: Any) -> bool:
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return any(_fits(value, part) for part in parts)
    if origin is Literal:
        return value in parts
    if origin is dict:
        return isinstance(value, dict) and all(_fits(item, parts[1]) for item in value.values())
    if kind is float:
        return type(value) in (int, float) and math.isfinite(value)
    return type(value) is kind


def _describe(kind: Any) -> str:
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType, Literal):
        return " or ".join(map(_describe, parts))
    if origin is dict:
        return "{LANGUAGE: VALUE, ...}"
    names = {int: "a whole number", float: "a number", bool: "true or false", str: "text"}
    return (names | {NoneType: "null"}).get(kind, str(kind))
