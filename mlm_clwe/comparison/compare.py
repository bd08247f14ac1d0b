"""Run the cells of a study that are not yet done, score them all, and write the tables."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mlm_clwe.comparison.cells import Cell
from mlm_clwe.comparison.scoring import (
    Direction,
    common_queries,
    common_words,
    read_directions,
    score_cell,
)
from mlm_clwe.comparison.study import Study, read_study
from mlm_clwe.comparison.table import FAILED_BELOW, Row, format_details, format_overview, summarise
from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import PathLike, atomic_write, check_new_folder
from mlm_clwe.retrieval.settings import Rule
from mlm_clwe.run.folder import locked
from mlm_clwe.tensors import choose_device

logger = logging.getLogger(__name__)

_SUFFIXES = {"markdown": "md", "csv": "csv", "latex": "tex"}


def compare(study: PathLike | Mapping[str, Any], out: PathLike, device: str = "auto") -> list[Row]:
    """Carry out a study, a YAML file or its content, in the folder `out`; see docs/evaluation.md.

    Call it again to go on after a stop, or after adding tasks, methods or seeds.
    """
    plan, folder = read_study(study), Path(out)
    choose_device(device)
    if not (folder / "cells").is_dir():
        check_new_folder(folder)
    cells = list(_cells(plan, folder))
    directions = {name: read_directions(task) for name, task in plan.tasks.items()}
    for cell in cells:
        try:
            cell.check()
        except ClweError as error:
            raise ClweError(f"{cell.method_name} on {cell.task_name}: {error}") from None

    (folder / "cells").mkdir(parents=True, exist_ok=True)
    with locked(folder):
        rows: list[Row] = []
        for name in plan.tasks:
            own = [cell for cell in cells if cell.task_name == name]
            for cell in own:
                if not cell.is_done:
                    logger.info("Cell %d of %d: %s", cells.index(cell) + 1, len(cells), cell)
                    cell.run(device)
            rows += _score_task(own, directions[name], plan.retrieval, device)
        for style, suffix in _SUFFIXES.items():
            for stem, layout in (("details", format_details), ("overview", format_overview)):
                with atomic_write(folder / f"{stem}.{suffix}") as file:
                    file.write(layout(rows, style))
    if broken := [cell for cell in cells if not cell.is_done]:
        logger.warning(
            "%d runs broke and have no score; they are tried again next time", len(broken)
        )
    return rows


def _cells(study: Study, out: Path) -> Iterator[Cell]:
    for task_name, task in study.tasks.items():
        for name, method in study.methods.items():
            has_seeds = not method.aligned or "{seed}" in method.aligned
            for seed in study.seeds if has_seeds else study.seeds[:1]:
                yield Cell(task_name, task, name, method, seed, out)


def _score_task(
    cells: Sequence[Cell], directions: Sequence[Direction], retrieval: Rule, device: str
) -> Iterator[Row]:
    done = [cell for cell in cells if cell.is_done]
    if not done:
        raise ClweError(f"every run broke; {cells[0]}: {cells[0].record['error']}")
    words = common_words(done)
    for direction in directions:
        match = common_queries(direction, words)
        hits: dict[str, list[list[bool]]] = {cell.method_name: [] for cell in cells}
        for cell in done:
            hits[cell.method_name] += [score_cell(cell, direction, words, match, retrieval, device)]
        for method, scored in hits.items():
            runs = [cell for cell in cells if cell.method_name == method]
            seconds = [cell.record["seconds"] for cell in runs if cell.is_done and cell.record]
            yield Row(
                task=runs[0].task_name,
                direction=direction.name,
                method=method,
                queries=len(match.answers()),
                candidates=len(words[direction.target]),
                runs=len(runs),
                failed=len(runs) - sum(bool(np.mean(each) >= FAILED_BELOW) for each in scored),
                seconds=round(float(np.mean(seconds)), 1) if seconds else None,
                **summarise(scored, hits[cells[0].method_name]),
            )
