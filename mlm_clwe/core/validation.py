"""Checks that settings classes make on their own fields."""

from mlm_clwe.core.errors import ClweError


def require(settings: object, name: str, holds: bool, expected: str) -> None:
    if not holds:
        raise ClweError(f"{name} must be {expected}, not {getattr(settings, name)!r}")


def check_seed(seed: int) -> None:
    if not 0 <= seed < 2**32:
        raise ClweError(f"seed must be from 0 to {2**32 - 1}, not {seed}")
