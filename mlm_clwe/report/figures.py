"""The report's plots, as Plotly figures."""

import csv
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.colors import qualitative

from mlm_clwe.io.files import read_lines

_CURVES = {
    "loss": "Training loss",
    "perplexity": "Held-out perplexity",
    "alignment": "Alignment score",
}
_MOST_POINTS = 1000
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", *qualitative.Safe]


def _figure(traces: Sequence[Any], title: str, x: str, y: str = "", **layout: Any) -> go.Figure:
    figure = go.Figure(traces, {"template": "none", "colorway": _COLOURS})
    return figure.update_layout(
        title={"text": title, "font": {"size": 14}, "x": 0, "xanchor": "left"},
        xaxis={"title": x, "automargin": True, "zeroline": False},
        yaxis={"title": y, "automargin": True, "zeroline": False},
        margin={"l": 10, "r": 10, "t": 36, "b": 10},
    ).update_layout(**layout)


def training_curves(metrics: Path) -> list[go.Figure]:
    """One plot for each kind of metric that was logged, with a line for each language."""
    series: dict[str, list[tuple[float, float]]] = {}
    for row in csv.DictReader(read_lines(metrics)) if metrics.is_file() else ():
        for name, cell in row.items():
            try:
                point = float(row["step"]), float(cell)
            except (KeyError, TypeError, ValueError):
                continue  # not measured at this step, or cut short by a kill
            series.setdefault(name, []).append(point)
    figures = []
    for kind, title in _CURVES.items():
        traces = []
        for name, points in series.items():
            if name.partition("/")[0] == kind:
                steps, values = zip(*points[:: len(points) // _MOST_POINTS + 1], strict=True)
                traces.append(go.Scatter(x=steps, y=values, name=_plain(name.rpartition("/")[2])))
        if traces:
            figures.append(_figure(traces, title, "step", showlegend=kind != "loss"))
    return figures


def accuracy_by_frequency(bands: Sequence[dict[str, Any]]) -> go.Figure:
    accuracy = np.array([band["p_at_1"] for band in bands])
    low, high = np.array([band["p_at_1_interval"] for band in bands]).T
    bars = go.Bar(
        x=["{}–{}".format(*band["ranks"]) for band in bands],
        y=accuracy.tolist(),
        error_y={"array": (high - accuracy).tolist(), "arrayminus": (accuracy - low).tolist()},
        hovertext=[f"{band['queries']} queries" for band in bands],
    )
    title = "Accuracy by frequency, with 95% intervals"
    return _figure([bars], title, "frequency rank", "P@1 (%)", yaxis_range=[0, 102])


def accuracy_by_confidence(confidences: np.ndarray, hits: np.ndarray) -> go.Figure:
    """What a user gets who keeps only the most confident translations."""
    order = np.argsort(-confidences, kind="stable")
    kept = np.unique(np.linspace(0, len(order), 41).round().astype(int).clip(min=1))
    line = go.Scatter(
        x=(100 * kept / len(order)).round(1).tolist(),
        y=(100 * hits[order].cumsum()[kept - 1] / kept).round(1).tolist(),
        hovertext=[f"confidence {value:.0%} or more" for value in confidences[order][kept - 1]],
    )
    title = "Accuracy of the most confident translations"
    return _figure([line], title, "queries kept (%)", "P@1 (%)", yaxis_range=[0, 102])


def _plain(text: str) -> str:
    """Plotly reads tags in its labels."""
    return escape(text, quote=False)
