"""What the scores or ranks beside word pairs say of them."""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from mlm_clwe.io.word_lists import WordTable

# The most telling first. Under any other header, whole numbers are more likely pages or dates.
_HIGHER_IS_BETTER = (
    r"conf(idence)?|(log.?)?(p|prob|probability)",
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
    label, values = _score_column(table, list(words.values()))
    groups = _by_word(values, list(words.values()))
    chances = None if re.fullmatch(f"{_LOWER_IS_BETTER}|{_COUNT}", label) else _as_chances(values)
    is_labelled = any(re.fullmatch(pattern, label) for pattern in _LABELS)
    # Without a label, the order tells: a table lists the best first.
    ascends = not chances and not is_labelled and all(each == sorted(each) for each in groups)
    choose = min if ascends or re.fullmatch(_LOWER_IS_BETTER, label) else max
    found = {}
    for lines in words.values():
        if scored := [line for line in lines if line in values]:
            best = choose(values[line] for line in scored)
            for line in scored:
                found[line] = (values[line] == best) * (chances[line] if chances else 1.0)
    return found


def _by_word(values: Column, words: Sequence[list[int]]) -> list[list[float]]:
    return [[values[line] for line in lines if line in values] for lines in words]


def _score_column(table: WordTable, words: Sequence[list[int]]) -> tuple[str, Column]:
    columns: dict[int, dict[int, float]] = {}
    for row in table.rows:
        for at, cell in row.numbers.items():
            with suppress(ValueError):  # such as a date
                value = float(cell.rstrip("% ").replace(",", ".").replace("−", "-"))
                columns.setdefault(at, {})[row.line] = value / (100 if "%" in cell else 1)
    labels = dict(enumerate(table.header))
    for pattern in _LABELS:
        for at, values in columns.items():
            if re.fullmatch(pattern, labels.get(at, "")):
                return labels[at], values
    filled = [values for values in columns.values() if 2 * len(values) > len(table.rows)]
    for values in filled:
        if not all(value.is_integer() for value in values.values()):
            return "", values
    for values in filled:
        numbers = list(values.values())
        are_row_numbers = numbers == sorted(set(numbers))
        are_ranks = all(each[:2] == [1, 2] for each in _by_word(values, words))
        if are_ranks or not (table.header or are_row_numbers):
            return "", values
    return "", {}


def _as_chances(values: Column) -> Column | None:
    """If they are probabilities, or the logarithms of such."""
    if all(0 <= value <= 1 for value in values.values()):
        return values if any(values.values()) else None
    if all(value <= 0 for value in values.values()):
        return {line: math.exp(value) for line, value in values.items()}
    return None
