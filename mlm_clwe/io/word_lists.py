"""Find the header and the two word columns of a table."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from pathlib import Path

from mlm_clwe.errors import ClweError
from mlm_clwe.io.cells import Rows, read_cells
from mlm_clwe.io.files import PathLike
from mlm_clwe.io.language_names import major_names, names_of
from mlm_clwe.io.pair_rows import Fit

logger = logging.getLogger(__name__)

_NUMBER = re.compile(r"[-+−]?(\d[\d.,'\s]*|[.,]\d+)(e[-+]?\d+)?\s?%?", re.IGNORECASE)
_HEADER_ROWS = 6
_MOST_COLUMNS, _SAMPLED_ROWS = 30, 1000  # among which, and by which, two columns are chosen
_LABELS = re.compile(
    r"(source|target|src|tgt|trg|word|headword|lemma|lexeme|term|translation|gloss|meaning"
    r"|language|lang)s?|(word|language)[12]"
)
_LABEL_ENDING = re.compile(r"(?<=\w)[ _-]?(word|term|language|lang)s?$")
_SIDE_LABELS = (({"source", "src"}, {"target", "tgt", "trg"}), ({"word1"}, {"word2"}))
_RATING_LABELS = ("score", "rating", "similarity")


@dataclass(frozen=True)
class WordRow:
    line: int
    first: str
    second: str
    score: str
    """The cell that is headed as a score, or else the first number to the right of the words."""
    others: dict[int, str]
    """Its other filled cells, by column."""


@dataclass(frozen=True)
class WordTable:
    header: list[str]
    """In lower case; empty if there is none."""
    rows: list[WordRow]
    unusable: list[str]
    """A description of each row that does not hold two entries."""
    sheet: str = ""
    """What goes before a line's number in a message, if the file has several sheets."""


def read_word_tables(
    path: PathLike,
    encoding: str | None = None,
    languages: Sequence[str] = (),
    fit: Fit | None = None,
) -> list[WordTable]:
    """Of each sheet that has one. A header that names both `languages` chooses the columns.

    Failing that, `fit` chooses among more than two columns of words.
    """
    sheets, separator = read_cells(path, encoding)
    names = [names_of(language) for language in languages if language]
    hints = re.split("[._-]", Path(path).stem)
    tables, errors = [], {}
    for name, rows in sheets.items():
        sheet = f"sheet {name!r}, " if len(sheets) > 1 else ""
        place = f"{path}, {sheet}".removesuffix(", ")
        try:
            tables.append(replace(_table(place, rows, separator, names, hints, fit), sheet=sheet))
        except ClweError as error:
            errors[error] = len(rows)
    if not tables:
        raise max(errors, key=errors.__getitem__, default=ClweError(f"{path}: holds no word pairs"))
    for problem in errors:
        logger.warning("%s (the sheet is passed over)", problem)
    return tables


def read_word_table(
    path: PathLike, encoding: str | None = None, languages: Sequence[str] = ()
) -> WordTable:
    """The longest of a file's tables."""
    table, *others = sorted(read_word_tables(path, encoding, languages), key=lambda t: -len(t.rows))
    if others:
        logger.warning("%s: only %sthe longest, is read", path, table.sheet)
    return table


def _table(
    path: str, rows: Rows, separator: str, names: list[set[str]], hints: list[str], fit: Fit | None
) -> WordTable:
    header_line, header = _find_header(rows, set().union(*names), hints)
    if header and min(rows) < header_line:
        logger.info(
            "%s, line %d: read as the header, and all above it as a title", path, header_line
        )
    rows = {number: cells for number, cells in rows.items() if number > header_line}
    if not rows:
        raise ClweError(f"{path}: holds no word pairs")
    columns = _named_columns(header, names) or _word_columns(path, header, rows)
    width = max(len(header), max(columns) + 1)
    if len(columns) > 2:
        # Between spaces, a third word is more likely part of a phrase than a column.
        columns = _choose(path, header, rows, columns, fit if header or separator != " " else None)
    first, second = columns

    headed_scores = [at for at, name in enumerate(header) if name in _RATING_LABELS]
    table = WordTable(header, [], [])
    for number, cells in rows.items():
        extra = {at: cell for at, cell in enumerate(cells) if cell and at not in columns}
        numbers = [at for at, cell in extra.items() if _NUMBER.fullmatch(cell)]
        stray = any(at >= width and at not in numbers for at in extra)
        entries = _cell(cells, first), _cell(cells, second)
        if all(entries) and not stray:
            scores = headed_scores or [at for at in numbers if at > second]
            score = extra.get(scores[0], "") if scores else ""
            table.rows.append(WordRow(number, *entries, score, extra))
        elif table.rows or header:
            cause = "more than two entries" if stray else "no translation"
            table.unusable.append(f"line {number}: {cause}: {separator.join(cells).strip()[:60]!r}")
        else:
            logger.info("%s, line %d: not a pair, so read as a title", path, number)
    return table


def _cell(cells: list[str], at: int) -> str:
    return cells[at] if at < len(cells) else ""


def _find_header(rows: Rows, own_names: set[str], hints: list[str]) -> tuple[int, list[str]]:
    """The one early row with two different labels: `word, translation`, but not `word, Wort`.

    In the first row one is enough, if it names one of the languages or stands out by capitals.
    """
    known = own_names | major_names() | set(hints)

    def labels(names: list[str]) -> set[str]:
        long_enough = (name for name in map(_label, names) if name[1:])
        return {name for name in long_enough if name in known or _LABELS.fullmatch(name)}

    wide = [(number, cells) for number, cells in rows.items() if sum(map(bool, cells)) > 1]
    early = [(n, [cell.lower().lstrip("# ") for cell in cells]) for n, cells in wide[:_HEADER_ROWS]]
    headers = [(number, names) for number, names in early if len(labels(names)) > 1]
    if not headers and early and (first := labels(early[0][1])):
        top, *rest = (all(cell[0].isupper() for cell in cells if cell) for _, cells in wide)
        is_name = any(name[3:] for name in first & own_names)  # a bare code may be a word
        if is_name or (top and 2 * sum(rest) < len(rest)):
            return early[0]
    return headers[0] if len(headers) == 1 else (0, [])


def _label(name: str) -> str:
    """`source` of `source word`, and `word1` of `word 1`."""
    name = re.sub("[ _](?=[12]$)", "", name)
    return name if _LABELS.fullmatch(name) else _LABEL_ENDING.sub("", name)


def _named_columns(header: list[str], names: list[set[str]]) -> list[int]:
    for sides in (names, *_SIDE_LABELS):
        found = [[at for at, name in enumerate(header) if _label(name) in side] for side in sides]
        columns = [at for places in found for at in places]
        if len(found) == len(set(columns)) == 2 and all(found):
            return columns
    return []


def _worded(cells: list[str]) -> list[int]:
    return [at for at, cell in enumerate(cells) if cell and not _NUMBER.fullmatch(cell)]


def _word_columns(path: PathLike, header: list[str], rows: Rows) -> list[int]:
    """The columns that most rows fill with words, or under a header, any row.

    Row numbers and scores are passed over.
    """

    def layout(cells: list[str]) -> tuple[int, ...]:
        filled, words = [at for at, cell in enumerate(cells) if cell], _worded(cells)
        return tuple(words if len(words) > 1 else filled[:2])

    counts = Counter(columns for columns in map(layout, rows.values()) if len(columns) > 1)
    if not counts:
        raise ClweError(
            f"{path}, line {min(rows)}: expected a word and its translation, "
            "with a tab, space, comma or semicolon between them"
        )
    usual = max(counts, key=lambda columns: (counts[columns], -len(columns)))
    headed = {at for cells in rows.values() for at in _worded(cells[: len(header)])}
    return sorted({*usual, *headed})


def _choose(
    path: PathLike, header: list[str], rows: Rows, columns: list[int], fit: Fit | None
) -> list[int]:
    """The two columns that fit the languages twice as well as any others."""
    if fit and len(columns) <= _MOST_COLUMNS:
        sample = list(rows.values())[:: len(rows) // _SAMPLED_ROWS + 1]
        entries = {at: [_cell(cells, at) for cells in sample] for at in columns}
        fits = [
            (fit(list(zip(entries[first], entries[second], strict=True))), (first, second))
            for first, second in permutations(columns, 2)
        ]
        *_, (next_most, _), (most, best) = sorted(fits)
        if most > 2 * next_most:
            shown = " and ".join(_cell(header, at) or f"column {at + 1}" for at in best)
            logger.info("%s: reading %s, which hold the two languages' words", path, shown)
            return list(best)
    elif {"word", "translation"} <= set(header):
        return [header.index("word"), header.index("translation")]
    number, cells = max(rows.items(), key=lambda row: sum(map(bool, row[1])))
    listed = ", ".join(
        f"{_cell(header, at) or at + 1}: {_cell(cells, at)[:30]!r}"
        for at in columns[:_MOST_COLUMNS]
    )
    raise ClweError(
        f"{path}, line {number}: {len(columns)} columns of words ({listed}); keep "
        "two with a tab between them, or head the two with `source` and `target`"
    )
