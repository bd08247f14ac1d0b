"""What every kind of dictionary file is read into."""

from collections.abc import Callable
from typing import NamedTuple

Fit = Callable[[list[tuple[str, str]]], float]
"""How well some (first, second) entries fit the two languages' words."""


class PairRow(NamedTuple):
    place: str
    """Such as `line 3`."""
    first: str
    second: str
    chance: float | None = None
    """Of being right, if the file has a score for it."""
    unchecked: bool = False
    """It is a guess of a draft, and came back untouched."""

    def reversed(self) -> "PairRow":
        return self._replace(first=self.second, second=self.first)


class PairRows(NamedTuple):
    rows: list[PairRow]
    unusable: list[str]
    """The places that hold no pair, each with the cause."""


def fit_of(rows: list[PairRow], fit: Fit) -> float:
    return fit([(row.first, row.second) for row in rows])
