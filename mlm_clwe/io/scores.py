"""What the scores or ranks beside word pairs say of them."""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from mlm_clwe.io.word_lists import WordTable

# The most telling first. Under any other header, whole numbers are more likely pages or dates.
_HIGHER_IS_BETTER = (
    r"conf(idence)?|(log.?)?(prob|probability|p(?=$|\())",
    r"score|weight|similarity|cosine",
)
_COUNT, _LOWER_IS_BETTER = r"count|freq(uency)?|votes", r"rank|cost|distance"
_LABELS = (*_HIGHER_IS_BETTER, _LOWER_IS_BETTER, _COUNT)

Column = Mapping[int, float]  # by line


def row_chances(table: WordTable) -> dict[int, float]:
    """By line, the chance that a row with a score is right: 0 if its word has a better row.

    The best rows of a word get their probability, or 1 if the score is none.
    """
    words: dict[str, list[int]] = {}
    for row in table.rows:
        words.setdefault(row.first, []).append(row.line)
    at, label, values = _score_column(table, list(words.values()))
    groups = _by_word(values, list(words.values()))
    chances = None if re.fullmatch(f"{_LOWER_IS_BETTER}|{_COUNT}", label) else _as_chances(values)
    # Without a label, the order tells: a table lists the best first.
    ascends = not chances and not label and all(each == sorted(each) for each in groups)
    choose = min if ascends or re.fullmatch(_LOWER_IS_BETTER, label) else max
    # A score such as NaN vouches for nothing. An empty cell is of a row that the user added.
    found = {row.line: 0.0 for row in table.rows if at in row.others}
    for lines in words.values():
        if scored := [line for line in lines if line in values]:
            best = choose(values[line] for line in scored)
            for line in scored:
                found[line] = (values[line] == best) * (chances[line] if chances else 1.0)
    return found


def _by_word(values: Column, words: Sequence[list[int]]) -> list[list[float]]:
    return [[values[line] for line in lines if line in values] for lines in words]


def _score_column(table: WordTable, words: Sequence[list[int]]) -> tuple[int | None, str, Column]:
    """Its place, its label if that tells anything, and its numbers."""
    header = dict(enumerate(table.header))
    columns: dict[int, dict[int, float]] = {}
    for row in table.rows:
        for at, cell in row.others.items():
            with suppress(ValueError):
                value = float(cell.rstrip("% ").replace(",", ".").replace("−", "-"))
                if math.isfinite(value):
                    scale = 100 if "%" in cell + header.get(at, "") else 1
                    columns.setdefault(at, {})[row.line] = value / scale
    for pattern in _LABELS:
        for at, values in columns.items():
            if label := re.match(rf"({pattern})\b", header.get(at, "")):
                return at, label[0], values
    filled = {at: values for at, values in columns.items() if 2 * len(values) > len(table.rows)}
    for at, values in filled.items():
        if not all(value.is_integer() for value in values.values()):
            return at, "", values
    for at, values in filled.items():
        numbers = list(values.values())
        are_row_numbers = numbers == sorted(set(numbers))
        are_ranks = all(each[:2] == [1, 2] for each in _by_word(values, words))
        if are_ranks or not (header or are_row_numbers):
            return at, "", values
    return None, "", {}


def _as_chances(values: Column) -> Column | None:
    """If they are probabilities, or the logarithms of such."""
    if all(0 <= value <= 1 for value in values.values()):
        return values if any(values.values()) else None
    if all(value <= 0 for value in values.values()):
        return {line: math.exp(value) for line, value in values.items()}
    return None
