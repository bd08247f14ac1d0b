"""Translations and entries in each format that `translate` writes."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from mlm_clwe.dictionary.entries import Draft
from mlm_clwe.dictionary.lift import format_lift
from mlm_clwe.dictionary.toolbox import format_toolbox
from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import PathLike, atomic_write, check_new_file, format_suffix
from mlm_clwe.io.guesses import UNCHECKED
from mlm_clwe.io.tables import TABLE_SUFFIXES, check_new_table, format_csv, format_table
from mlm_clwe.run.run import Translation

_ENTRY_FORMATS = {"lift": format_lift, "sfm": format_toolbox}
_SUFFIXES = (*TABLE_SUFFIXES, ".json", *(f".{name}" for name in _ENTRY_FORMATS))

Columns = Mapping[str, Sequence[object]]


def output_format(path: PathLike, named: str | None = None) -> str:
    """Check that `path` can be written, and tell its format unless that is named."""
    if named:
        check_new_file(path)
        return named
    check_new_table(path, _SUFFIXES)
    suffix = format_suffix(path)
    return "tsv" if suffix in ("", ".txt") else suffix[1:]


def write_output(path: PathLike, text: str, style: str) -> None:
    with atomic_write(path) as file:
        # Without a BOM, Excel reads a CSV file in the machine's legacy encoding.
        file.write("\ufeff" * (style == "csv") + text)


def _json_list(objects: Iterable[Mapping[str, Any]]) -> str:
    return "[" + ",\n ".join(json.dumps(each, ensure_ascii=False) for each in objects) + "]\n"


def _table(header: Sequence[str], rows: Sequence[Sequence[Any]], style: str) -> str:
    if style == "table":
        shown = [[f"{cell:.2f}" if isinstance(cell, float) else cell for cell in r] for r in rows]
        return format_table(header, shown)
    if style not in ("tsv", "csv"):
        raise ClweError(f"{style!r} is not a format that `translate` writes")
    return format_csv(header, rows, "\t" if style == "tsv" else ",")


def _marked(header: Sequence[str], rows: Sequence[Sequence[Any]], style: str) -> str:
    """With the guesses marked. A row starts with two words, a rank and a confidence."""
    if style == "table":
        return _table(header, rows, style)
    marked = [[*row, row[1] if row[3] < 1 else None] for row in rows]
    return _table([*header, UNCHECKED], marked, style)


def format_translations(found: Sequence[Translation], style: str, more: Columns) -> str:
    """A row for each candidate. The whole lexicon has `more` columns."""
    header = [*Translation._fields, *more]
    rows = [[*each, *(column[at] for column in more.values())] for at, each in enumerate(found)]
    if style == "json":
        return _json_list(dict(zip(header, row, strict=True)) for row in rows)
    unseen = header.index("unseen")
    for row, each in zip(rows, found, strict=True):
        row[unseen] = "unseen" * each.unseen if style == "table" else int(each.unseen)
    if style == "table":
        header[unseen] = ""
        if not any(each.unseen for each in found):
            del header[unseen]
            for row in rows:
                del row[unseen]
    return (_marked if more else _table)(header, rows, style)


def format_draft(draft: Draft, style: str) -> str:
    """A table has a row for each meaning, and the forms and examples in an entry's first."""
    if style in _ENTRY_FORMATS:
        return _ENTRY_FORMATS[style](draft)
    if style == "json":
        return _json_list(
            entry._asdict() | {"meanings": [meaning._asdict() for meaning in entry.meanings]}
            for entry in draft.entries
        )
    rows = []
    for entry in draft.entries:
        for rank, (word, confidence) in enumerate(entry.meanings, 1):
            use = [entry.counted_forms, " | ".join(entry.examples)] if rank == 1 else ["", ""]
            rows.append([entry.headword, word, rank, confidence, *use])
    return _marked([*Translation._fields[:4], "forms", "examples"], rows, style)


def write_dictionary(draft: Draft, path: PathLike, format: str | None = None) -> None:
    """Write a new file: `lift`, `sfm`, `csv`, `tsv` or `json`, by default as its suffix says."""
    style = output_format(path, format)
    write_output(path, format_draft(draft, style), style)
