"""Scores as a table for the terminal."""

from collections.abc import Iterator
from typing import Any

from mlm_clwe.io.tables import format_table

_LABELS = {
    "p_at_1": "P@1",
    "p_at_5": "P@5",
    "p_at_10": "P@10",
    "mrr": "MRR",
    "map": "MAP",
    "f1": "F1",
    "max_words": "cut-off (--max-words)",
    "p_at_1_all_queries": "P@1, missing words counted wrong",
    "without_identical": "without identical pairs",
    "hubness_nn": "hubness, nearest neighbour",
    "hubness_csls": "hubness, CSLS",
    "earth_movers_distance": "earth mover's distance",
    "gromov_hausdorff_distance": "Gromov-Hausdorff distance",
}


def format_scores(scores: dict[str, Any]) -> str:
    return format_table(["measure", "value", "note"], _rows(scores))


def _rows(scores: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, object, str]]:
    """The JSON object, flattened; an interval or examples stand beside their figure."""
    for key, value in scores.items():
        label = prefix + _LABELS.get(key, key.replace("_", " "))
        if key == "bands":
            yield from (_part("ranks {} to {}".format(*band["ranks"]), band) for band in value)
        elif key in ("without_identical", "unseen"):
            yield _part(label, value)
        elif key == "missing":
            where = " or beyond the cut-off" * ("max_words" in scores)
            for cause, lost in value.items():
                if lost["queries"]:
                    examples = ", ".join(lost["examples"][:5])
                    reason = cause.replace("_", " ") + where * cause.endswith("missing")
                    yield f"not scored: {reason}", lost["queries"], examples
        elif isinstance(value, dict):
            yield from _rows(value, f"{label}: ")
        elif not key.endswith("_interval"):
            shown = f"{value:g}" if isinstance(value, float) else value
            yield label, shown, _interval(scores.get(f"{key}_interval"))


def _part(label: str, part: dict[str, Any]) -> tuple[str, object, str]:
    shown = None if part["p_at_1"] is None else f"{part['p_at_1']:g}"
    note = f"{part['queries']} queries; {_interval(part['p_at_1_interval'])}"
    return f"P@1, {label}", shown, note.rstrip("; ")


def _interval(ends: list[float] | None) -> str:
    return "95% interval {:.1f} to {:.1f}".format(*ends) if ends else ""
