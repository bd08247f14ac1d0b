"""The word pairs of a table, or of every sheet of a workbook, with what their scores say."""

import logging
from collections.abc import Sequence

from mlm_clwe.io.files import PathLike
from mlm_clwe.io.guesses import UNCHECKED, guess_chance, is_same
from mlm_clwe.io.language_names import names_of
from mlm_clwe.io.pair_rows import Fit, PairRow, PairRows, fit_of
from mlm_clwe.io.scores import row_chances
from mlm_clwe.io.word_lists import WordRow, WordTable, read_word_tables

logger = logging.getLogger(__name__)

_FEWER_WORDS = 10  # a sheet with so many times fewer of the languages' words holds something else


def _drafted(row: PairRow, cells: WordRow, header: list[str]) -> PairRow:
    """A row of a table that `translate` wrote. One with confidence 1 is the user's."""
    if row.chance == 1 and "confidence" in header:
        return row
    if UNCHECKED not in header:
        return row if row.chance is None else row._replace(chance=guess_chance(row.chance))
    if is_same(row.second, cells.others.get(header.index(UNCHECKED), "")):
        return row._replace(unchecked=True)
    return row._replace(chance=None)


def _rows(table: WordTable, fit: Fit | None) -> list[PairRow]:
    chances, header = row_chances(table), table.header
    rows = [
        PairRow(f"{table.sheet}line {row.line}", row.first, row.second, chances.get(row.line))
        for row in table.rows
    ]
    if UNCHECKED not in header and not {"confidence", "unseen"} <= set(header):
        return rows
    rows = [_drafted(row, cells, header) for row, cells in zip(rows, table.rows, strict=True)]
    back = [row.reversed() for row in rows]  # a draft may run either way
    return back if fit and fit_of(back, fit) > 2 * fit_of(rows, fit) else rows


def _belong(
    tables: Sequence[WordTable], sheets: Sequence[list[PairRow]], fit: Fit | None
) -> list[bool]:
    """By the vocabularies, or else by having the header of the longest."""
    if fit and len(tables) > 1:
        shares = [fit_of(rows, fit) ** 0.5 / max(len(set(rows)), 1) for rows in sheets]
        return [_FEWER_WORDS * share >= max(shares) for share in shares]
    header = max(tables, key=lambda table: len(table.rows)).header
    return [table.header == header for table in tables]


def read_sheets(
    path: PathLike, encoding: str | None, languages: Sequence[str], fit: Fit | None
) -> PairRows:
    tables = read_word_tables(path, encoding, languages, fit)
    sheets = [_rows(table, fit) for table in tables]
    found = PairRows([], [])
    names = [names_of(language) for language in languages if language]
    for table, rows, belongs in zip(tables, sheets, _belong(tables, sheets, fit), strict=True):
        if belongs or sum(not each.isdisjoint(table.header) for each in names) == 2:
            found.rows.extend(rows)
            found.unusable.extend(table.sheet + problem for problem in table.unusable)
        else:
            logger.warning(
                f"{path}, {table.sheet}unlike the others, is passed over; if it pairs the two "
                "languages, head its columns with their names"
            )
    return found
