"""Find the two word columns in a table as people save it: any separator, headers, scores."""

import csv
import logging
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import PathLike, read_lines
from mlm_clwe.io.tables import from_spreadsheet

logger = logging.getLogger(__name__)

MAX_ROW_CHARACTERS = 10_000

_NUMBER = re.compile(r"[-+−]?(\d[\d.,'\s]*|[.,]\d+)(e[-+]?\d+)?\s?%?", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"(?<=[\s;])([-+]?\d+),(\d+)")
_OPEN_CELL = re.compile(r'(^|[\t,;])"[^"\t]+$')
_CLOSING_CELL = re.compile(r'[^"\t]+"($|[\t,;])')
_CELL_LINES = 8
_HEADER_ROWS = 6
_LABELS = re.compile(
    r"(source|target|src|tgt|trg|word|headword|lemma|lexeme|term|translation|gloss|meaning"
    r"|language|lang|english|german|french|spanish|italian|portuguese|dutch|russian|czech|polish"
    r"|finnish|swedish|turkish|arabic|hebrew|persian|hindi|chinese|japanese|korean|swahili)"
    r"(e?s)?([ _-]?(word|term|language|lang))?|(word|language)[ _]?[12]"
)
_LABEL_PAIRS = (("source", "target"), ("word", "translation"), ("word1", "word2"))
_SCORE_LABELS = ("score", "rating", "similarity")


@dataclass(frozen=True)
class WordRow:
    line: int
    first: str
    second: str
    score: str
    """The cell that is headed as a score, or else the first number to the right of the words."""


def read_word_rows(
    path: PathLike, encoding: str | None = None, languages: Sequence[str] = ()
) -> tuple[list[WordRow], list[str]]:
    """The rows that hold two entries, and a description of each other row.

    A header that names both `languages` chooses the columns, in that order.
    """
    lines = _records(read_lines(path, encoding, MAX_ROW_CHARACTERS))
    separator = _find_separator(path, lines.values())
    split = {number: split_cells(line, separator) for number, line in lines.items()}
    rows = {number: cells for number, cells in split.items() if any(cells)}
    codes = [language.lower() for language in languages if language]
    header_line, header = _find_header(rows, {*codes, *re.split(r"[._-]", Path(path).stem)})
    if header and min(rows) < header_line:
        logger.info(
            "%s, line %d: read as the header, and all above it as a title", path, header_line
        )
    rows = {number: cells for number, cells in rows.items() if number > header_line}
    if not rows:
        raise ClweError(f"{path}: holds no word pairs")
    first, second = _named_columns(header, codes) or _word_columns(path, rows)

    headed_scores = [at for at, name in enumerate(header) if name in _SCORE_LABELS]
    found: list[WordRow] = []
    unusable = []
    for number, cells in rows.items():
        cells += [""] * (max(first, second) + 1 - len(cells))
        extra = {at: cell for at, cell in enumerate(cells) if cell and at not in (first, second)}
        stray = [at for at, cell in extra.items() if not _NUMBER.fullmatch(cell)]
        if cells[first] and cells[second] and all(at < len(header) for at in stray):
            scores = headed_scores or [at for at in extra if at > second and at not in stray]
            score = extra.get(scores[0], "") if scores else ""
            found.append(WordRow(number, cells[first], cells[second], score))
        elif found or header:
            cause = "more than two entries" if stray else "no translation"
            unusable.append(f"line {number}: {cause}: {lines[number].strip()[:60]!r}")
        else:
            logger.info("%s, line %d: not a pair, so read as a title", path, number)
    return found, unusable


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


def _find_header(rows: dict[int, list[str]], codes: set[str]) -> tuple[int, list[str]]:
    """The one early row with two different labels: `word, translation`, but not `word, Wort`."""
    headers = []
    for number, cells in list(rows.items())[:_HEADER_ROWS]:
        names = [cell.lower().lstrip("# ") for cell in cells]
        labels = {name for name in names if name[1:] and (name in codes or _LABELS.fullmatch(name))}
        if len(labels) > 1:
            headers.append((number, names))
    return headers[0] if len(headers) == 1 else (0, [])


def _named_columns(header: list[str], codes: list[str]) -> tuple[int, int] | None:
    for names in (codes, *_LABEL_PAIRS):
        if len(set(names)) == 2 and set(names) <= set(header):
            return header.index(names[0]), header.index(names[1])
    # As in `English, part of speech, German, notes`.
    labelled = [at for at, name in enumerate(header) if name in codes or _LABELS.fullmatch(name)]
    return (labelled[0], labelled[1]) if len(labelled) == 2 else None


def _word_columns(path: PathLike, rows: dict[int, list[str]]) -> tuple[int, int]:
    """The columns that most rows fill with words; row numbers and scores are passed over."""

    def layout(cells: list[str]) -> tuple[int, ...]:
        filled = [at for at, cell in enumerate(cells) if cell]
        words = [at for at in filled if not _NUMBER.fullmatch(cells[at])]
        return tuple(words if len(words) > 1 else filled[:2])

    layouts = {number: layout(cells) for number, cells in rows.items()}
    counts = Counter(columns for columns in layouts.values() if len(columns) > 1)
    if not counts:
        raise ClweError(
            f"{path}, line {min(rows)}: expected a word and its translation, "
            "with a tab, space, comma or semicolon between them"
        )
    columns = max(counts, key=lambda columns: (counts[columns], -len(columns)))
    if len(columns) > 2:
        number = next(number for number in rows if layouts[number] == columns)
        raise ClweError(
            f"{path}, line {number}: {len(columns)} columns of words ({rows[number][:5]}); keep "
            "two with a tab between them, or head the two with `source` and `target`"
        )
    return columns[0], columns[1]
