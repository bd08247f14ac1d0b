"""Files of sentences, of documents, and of labelled texts."""

from itertools import groupby

from mlm_clwe.core.errors import ClweError
from mlm_clwe.core.files import PathLike, read_lines
from mlm_clwe.core.text import TextPolicy
from mlm_clwe.core.word_lists import split_cells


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


def read_labelled(path: PathLike, encoding: str | None = None) -> tuple[list[str], list[str]]:
    """The texts and labels of `label<TAB>text` lines, or of the columns with those headers."""
    lines = enumerate(read_lines(path, encoding), 1)
    rows = [(number, split_cells(line, "\t")) for number, line in lines if line.strip()]
    columns = [cell.lower() for cell in rows[0][1]] if rows else []
    if {"label", "text"} <= set(columns):
        del rows[0]
    else:
        columns = ["label", "text"]
    texts, labels = [], []
    for number, cells in rows:
        row = dict(zip(columns, cells, strict=False))
        if any(cells[len(columns) :]) or not (row.get("label") and row.get("text")):
            raise ClweError(
                f"{path}, line {number}: expected a label, a tab and a text, "
                "or tabs between columns of which two are headed `label` and `text`"
            )
        texts.append(row["text"])
        labels.append(TextPolicy().normalise(row["label"]))
    if not texts:
        raise ClweError(f"{path}: holds no labelled text")
    return texts, labels
