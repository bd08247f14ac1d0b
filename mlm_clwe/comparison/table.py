"""The rows of a comparison, and their layout as tables."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mlm_clwe.evaluation.statistics import paired_p_value, percent
from mlm_clwe.io.tables import format_table

# As in Artetxe et al. (2018).
FAILED_BELOW = 0.05
SIGNIFICANT = 0.05


class Row(NamedTuple):
    """One method in one direction. The scores are P@1 in per cent, over the seeds that ran."""

    task: str
    direction: str
    method: str
    queries: int
    candidates: int
    runs: int
    failed: int
    """Runs that broke, or that scored under 5%."""
    mean: float | None
    deviation: float | None
    best: float | None
    seconds: float | None
    p_value: float | None
    """Against the first method, paired by query."""


def summarise(hits: Sequence[Sequence[bool]], first: Sequence[Sequence[bool]]) -> dict:
    """The score columns, from each finished run's hits and from those of the first method."""
    scores = np.array([np.mean(each) for each in hits])
    testable = hits and first and hits is not first
    return {
        "mean": percent(scores) if hits else None,
        "deviation": percent(scores.std(ddof=1)) if len(hits) > 1 else None,
        "best": percent(scores.max()) if hits else None,
        "p_value": round(paired_p_value(np.mean(hits, 0), np.mean(first, 0)), 4)
        if testable
        else None,
    }


def format_details(rows: Sequence[Row], style: str) -> str:
    """A line for each method and direction."""
    if style == "csv":
        return format_table(Row._fields, rows, style)
    header = [*Row._fields[:-5], "P@1", "deviation", "best", "seconds", "p"]
    return format_table(header, [(*row[:-1], _p(row.p_value)) for row in rows], style)


def format_overview(rows: Sequence[Row], style: str) -> str:
    """Methods down, directions across; `*` marks a significant difference from the first method."""
    cells: dict[str, dict[tuple[str, str], str | None]] = {}
    for row in rows:
        cells.setdefault(row.method, {})[row.task, row.direction] = _cell(row)
    columns: Mapping[tuple[str, str], object] = next(iter(cells.values()))
    directions = [direction for _, direction in columns]
    names = directions if len(set(directions)) == len(directions) else map(" ".join, columns)
    body = [(method, *scores.values()) for method, scores in cells.items()]
    return format_table(["method", *names], body, style)


def _cell(row: Row) -> str | None:
    if row.mean is None:
        return None
    spread = "" if row.deviation is None else f" ± {row.deviation:.1f}"
    return f"{row.mean:.1f}{spread}" + "*" * (row.p_value is not None and row.p_value < SIGNIFICANT)


def _p(value: float | None) -> str | None:
    return None if value is None else "<0.001" if value < 0.001 else f"{value:.3f}"
