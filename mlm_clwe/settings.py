"""Settings are frozen dataclasses. pydantic checks each value against its annotation."""

import difflib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from functools import cache
from typing import Annotated, Any

from annotated_types import Ge, Gt, Interval

from mlm_clwe.errors import ClweError

Count = Annotated[int, Gt(0)]
CountOrZero = Annotated[int, Ge(0)]
Positive = Annotated[float, Gt(0)]
Weight = Annotated[float, Ge(0)]
Share = Annotated[float, Interval(ge=0, le=1)]
Seed = Annotated[int, Interval(ge=0, lt=2**32)]


@cache
def _validator(kind: Any) -> Any:
    from pydantic import ConfigDict, TypeAdapter  # slow to import, and --help needs none

    return TypeAdapter(kind, config=ConfigDict(strict=True, allow_inf_nan=False))


def checked(name: str, value: Any, kind: Any) -> Any:
    """The value as a plain Python one of the annotated `kind`, or else a `ClweError`."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # as in `max_tokens: 1e9`
    try:
        return _validator(kind).validate_python(value)
    except ValueError as error:
        # Of a union's members, the one that got furthest into the value knows best.
        fault = max(error.errors(), key=lambda each: len(each["loc"]))  # type: ignore[attr-defined]
        expected = fault["msg"].partition("should ")[2]
        raise ClweError(f"{name} must {expected}, not {fault['input']!r}") from None


def checked_options(given: Any, kinds: Mapping[str, Any], noun: str = "option") -> dict[str, Any]:
    """`checked` for each entry of a mapping, whose keys must be among those of `kinds`."""
    if not isinstance(given, Mapping):
        raise ClweError(f"expected keys and values, not {given!r}")
    for key in given:
        if key not in kinds:
            raise ClweError(f"there is no {noun} {key!r}; {_suggestion(str(key), kinds)}")
    return {key: checked(key, value, kinds[key]) for key, value in given.items()}


def _suggestion(key: str, known: Iterable[str]) -> str:
    names = list(known)
    close = [name for name in names if name.endswith(f".{key.rpartition('.')[2]}")]
    if close := close or difflib.get_close_matches(key, names, n=1):
        return f"did you mean {' or '.join(close)}?"
    sections = dict.fromkeys(name.partition(".")[0] for name in names)
    return f"choose from {', '.join(sections)}" if names else "it takes none"


def field_kinds(settings: Any) -> dict[str, Any]:
    return {entry.name: entry.type for entry in fields(settings)}


@dataclass(frozen=True)
class Settings:
    """Checks its fields as it is made."""

    def __post_init__(self) -> None:
        for name, kind in field_kinds(self).items():
            object.__setattr__(self, name, checked(name, getattr(self, name), kind))

    def require(self, name: str, holds: bool, expected: str) -> None:
        """For a rule that joins several fields."""
        if not holds:
            raise ClweError(f"{name} must be {expected}, not {getattr(self, name)!r}")
