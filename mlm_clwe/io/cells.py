"""The cells of a table as people save it: with any separator, or as a workbook."""

import csv
import logging
import re
import warnings
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import PathLike, read_lines
from mlm_clwe.io.tables import from_spreadsheet

logger = logging.getLogger(__name__)

MAX_ROW_CHARACTERS = 10_000

Rows = dict[int, list[str]]
"""The cells of each filled row, by its line number."""

_DECIMAL_COMMA = re.compile(r"(?<=[\s;])([-+]?\d+),(\d+)")
_OPEN_CELL = re.compile(r'(^|[\t,;])"[^"\t]+$')
_CLOSING_CELL = re.compile(r'[^"\t]+"($|[\t,;])')
_CELL_LINES = 8


def is_workbook(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".xlsx"


def read_cells(path: PathLike, encoding: str | None = None) -> tuple[dict[str, Rows], str]:
    """The rows of each sheet, and what separates their cells. A text file is one nameless sheet."""
    if is_workbook(path):
        return read_workbook(path), "\t"
    lines = _records(read_lines(path, encoding, MAX_ROW_CHARACTERS))
    separator = _find_separator(path, lines.values())
    split = {number: split_cells(line, separator) for number, line in lines.items()}
    return {"": {number: cells for number, cells in split.items() if any(cells)}}, separator


def read_workbook(path: PathLike) -> dict[str, Rows]:
    """Each sheet that is filled and not hidden, by name. A formula counts as its stored value."""
    from openpyxl import load_workbook

    sheets = {}
    try:
        with Path(path).open("rb") as file, warnings.catch_warnings(action="ignore"):  # of styles
            for sheet in load_workbook(file, read_only=True, data_only=True).worksheets:
                if sheet.sheet_state != "visible":
                    continue
                sheet.reset_dimensions()  # some programs store wrong ones
                cells = enumerate(sheet.iter_rows(values_only=True), 1)
                rows = {number: list(map(_cell_text, row)) for number, row in cells}
                if filled := {number: row for number, row in rows.items() if any(row)}:
                    sheets[sheet.title] = filled
    except Exception as error:  # zipfile, the XML parser and openpyxl have no common error type
        cause = getattr(error, "strerror", None) or "damaged, locked, or not an Excel workbook"
        raise ClweError(f"{path}: {cause}") from None
    return sheets


def _cell_text(value: object) -> str:
    lines = str("" if value is None else value).splitlines()
    return from_spreadsheet("; ".join(" ".join(line.split()) for line in lines if line.strip()))


def _records(lines: Iterable[str]) -> dict[int, str]:
    """Filled lines by number. A line break in a quoted cell divides senses, as a semicolon does."""
    records = {number: line for number, line in enumerate(lines, 1) if line.strip()}
    for number in [number for number, line in records.items() if _OPEN_CELL.search(line)]:
        for last in range(number + 1, number + _CELL_LINES):
            if (
                number in records
                and records[number].count('"') % 2
                and '"' in records.get(last, "")
            ):
                if _CLOSING_CELL.match(records[last]):
                    parts = (records.pop(each, "") for each in range(number + 1, last + 1))
                    records[number] = "; ".join([records[number], *parts])
                break
    return records


def _find_separator(path: PathLike, lines: Collection[str]) -> str:
    """Tab, semicolon or comma, if half of the lines have one outside quotes; else space."""
    bare = [_DECIMAL_COMMA.sub(r"\1.\2", re.sub(r'"[^"\t]*"', "x", line)) for line in lines]
    if 2 * sum("\t" in line.strip() for line in bare) >= len(bare):
        return "\t"
    # Between senses, as in "to run; flee", a space follows the mark: that settles a tie.
    comma, semicolon = (
        (
            sum(mark in line for line in bare),
            sum(mark in line.replace(f"{mark} ", "") for line in bare),
        )
        for mark in ",;"
    )
    if 2 * max(comma, semicolon)[0] < len(bare):
        return " "
    if comma == semicolon:
        raise ClweError(
            f"{path}: both commas and semicolons could separate the columns; "
            "save it with tabs between them"
        )
    return "," if comma > semicolon else ";"


def split_cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = re.sub(r"[ \t]+", " ", line.strip())
    else:
        line = re.sub(f'" +(?={separator}|$)', '"', line)
    cells = line.split(separator)
    # Between tabs or spaces, a quotation mark on its own is a word; in CSV, `","` is a comma.
    if '"' in line and not (separator.isspace() and '"' in cells):
        with suppress(csv.Error):  # a mark that quotes no whole cell belongs to the word
            cells = next(
                csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True)
            )
    return [from_spreadsheet(" ".join(cell.split())) for cell in cells]
