"""Tables for the terminal, Markdown, CSV and LaTeX, in which users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from tabulate import tabulate

from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import PathLike, atomic_write, check_new_file, format_suffix

TABLE_FORMATS = ("terminal", "markdown", "csv", "latex")
TABLE_SUFFIXES = (".tsv", ".csv", ".txt")
_TABULATE_STYLES = {"terminal": "simple", "markdown": "pipe", "latex": "latex_booktabs"}
# Leading apostrophes belong to the pattern, so that the escape can always be undone.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_|<>\[\]&]")


def to_spreadsheet(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def from_spreadsheet(cell: str) -> str:
    """Undo `to_spreadsheet`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def format_csv(
    header: Sequence[str], rows: Iterable[Sequence[object]], delimiter: str = ","
) -> str:
    """CSV that is safe to open in a spreadsheet. `None` is an empty cell."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerows(map(to_spreadsheet, row) for row in (header, *rows))
    return text.getvalue()


def check_new_table(path: PathLike, suffixes: Sequence[str] = TABLE_SUFFIXES) -> None:
    """`check_new_file`, which also refuses a name that would make other programs misread it."""
    check_new_file(path)
    if (suffix := format_suffix(path)) and suffix not in suffixes:
        raise ClweError(
            f"{path}: {suffix} files cannot be written; choose from {', '.join(suffixes)}"
        )


def write_csv(path: PathLike, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write with commas if the name ends in .csv, and otherwise with tabs."""
    is_csv = format_suffix(path) == ".csv"
    with atomic_write(path) as file:
        # Without a BOM, Excel reads a CSV file in the machine's legacy encoding.
        file.write("\ufeff" * is_csv + format_csv(header, rows, "," if is_csv else "\t"))


def parse_csv(path: PathLike, lines: Sequence[str], header: int) -> Iterator[tuple[int, list[str]]]:
    """Line numbers and cells, from `lines[header]` on. The header shows the separator."""
    separator = max("\t;,", key=lines[header].count)
    text = (f"{line}\n" for line in lines[header:])
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            yield header + reader.line_num, [from_spreadsheet(cell.strip()) for cell in cells]
    except csv.Error as error:
        raise ClweError(f"{path}, line {header + reader.line_num}: {error}") from None


def format_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], style: str = "terminal"
) -> str:
    """A table in one of `TABLE_FORMATS`, with a final newline.

    Text is never read as a number. Outside CSV, floats get one decimal and `None` is a dash.
    """
    if style == "csv":
        return format_csv(header, rows)

    def show(cell: object) -> str:
        text = "-" if cell is None else f"{cell:.1f}" if isinstance(cell, float) else str(cell)
        return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", text) if style == "markdown" else text

    body = list(rows)
    alignment = [
        "right" if all(map(_looks_numeric, column)) else "left"
        for column in zip(*body, strict=True)
    ]
    table = tabulate(
        [[show(cell) for cell in row] for row in body],
        [show(cell) for cell in header],
        tablefmt=_TABULATE_STYLES[style],
        colalign=alignment,
        disable_numparse=True,
    )
    return table + "\n"


def _looks_numeric(cell: object) -> bool:
    return not isinstance(cell, str) or re.fullmatch(r"[-\d.,±%<* ]*", cell) is not None
