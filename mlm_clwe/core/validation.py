"""Checks that settings classes make on their own fields."""

from mlm_clwe.core.errors import ClweError


def require(settings: object, name: str, holds: bool, expected: str) -> None:
    if not holds:
        raise ClweError(f"{name} must be {expected}, not {getattr(settings, name)!r}")
