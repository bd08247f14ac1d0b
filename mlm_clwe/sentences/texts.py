"""Files of sentences, of documents, and of labelled texts."""

import re
from collections.abc import Iterable
from itertools import groupby

from mlm_clwe.errors import ClweError
from mlm_clwe.io.cells import split_cells
from mlm_clwe.io.files import PathLike, read_lines
from mlm_clwe.io.tables import parse_csv
from mlm_clwe.text.policy import TextPolicy

Row = tuple[int, list[str]]  # a line number, and cells

_HEADER_LINES = 10


def read_texts(path: PathLike, encoding: str | None = None, documents: bool = False) -> list[str]:
    """Every line up to the last with text, so that rows keep their line numbers.

    With `documents`, each run of lines between blank lines is one text.
    """
    texts = [line.strip() for line in read_lines(path, encoding)]
    while texts and not texts[-1]:
        texts.pop()
    if not texts:
        raise ClweError(f"{path}: holds no text")
    if documents:
        return [" ".join(lines) for filled, lines in groupby(texts, bool) if filled]
    return texts


def _labelled_rows(path: PathLike, lines: list[str]) -> tuple[list[str], list[Row]]:
    """The names of the columns, and the rows under them."""
    header = next((at for at, line in enumerate(lines[:_HEADER_LINES]) if _is_header(line)), None)
    rows: Iterable[Row]
    if header is not None and "\t" not in lines[header]:
        rows = parse_csv(path, lines, header)
    else:  # between tabs, a text may begin with a quotation mark that quotes nothing
        numbered = list(enumerate(lines, 1))[header:]
        rows = ((number, split_cells(line, "\t")) for number, line in numbered)
    filled = [(number, cells) for number, cells in rows if any(cells)]
    if header is None:
        return ["label", "text"], filled
    return [cell.lower() for cell in filled[0][1]], filled[1:]


def _is_header(line: str) -> bool:
    return {"label", "text"} <= {cell.strip(' "') for cell in re.split("[\t,;]", line.lower())}


def read_labelled(path: PathLike, encoding: str | None = None) -> tuple[list[str], list[str]]:
    """The texts and labels of `label<TAB>text` lines, or of the columns with those headers."""
    columns, rows = _labelled_rows(path, list(read_lines(path, encoding)))
    texts, labels = [], []
    for number, cells in rows:
        row = dict(zip(columns, cells, strict=False))
        if any(cells[len(columns) :]) or not (row.get("label") and row.get("text")):
            raise ClweError(
                f"{path}, line {number}: expected a label, a tab and a text, "
                "or columns of which two are headed `label` and `text`"
            )
        texts.append(row["text"])
        labels.append(TextPolicy().normalise(row["label"]))
    if not texts:
        raise ClweError(f"{path}: holds no labelled text")
    return texts, labels
