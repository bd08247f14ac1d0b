"""Word similarity: how well cosines follow people's ratings, within or across languages."""

import math
from contextlib import suppress
from typing import Any

import numpy as np
from scipy.stats import spearmanr

from mlm_clwe.embeddings import unit_rows
from mlm_clwe.errors import ClweError
from mlm_clwe.evaluation.spaces import Vectors, open_pair
from mlm_clwe.evaluation.statistics import percent
from mlm_clwe.io.files import PathLike
from mlm_clwe.io.lexicon import word_finder
from mlm_clwe.io.word_lists import WordRow, read_word_table

_FEWEST_PAIRS = 3


def _rating(row: WordRow, path: PathLike) -> float:
    with suppress(ValueError):
        if math.isfinite(rating := float(row.score.replace(",", "."))):
            return rating
    raise ClweError(f"{path}, line {row.line}: no number as the rating")


def word_similarity(
    source: Vectors, target: Vectors, ratings: PathLike, encoding: str | None = None
) -> dict[str, Any]:
    """Spearman's correlation with a file of `word, word, rating` rows, over the covered rows."""
    left, right = open_pair(source, target)
    table = read_word_table(ratings, encoding, (left.language, right.language))
    if table.unusable:
        raise ClweError(f"{ratings}, {table.unusable[0]}")
    rows = table.rows
    find_left, find_right = (word_finder(s.embeddings.words, s.policy) for s in (left, right))
    cosines, rated = [], []
    for row in rows:
        rating = _rating(row, ratings)
        first, second = find_left(row.first), find_right(row.second)
        if first is not None and second is not None:
            pair = np.stack([left.embeddings.matrix[first], right.embeddings.matrix[second]])
            cosines.append(float(np.dot(*unit_rows(pair))))
            rated.append(rating)
    if len(rated) < _FEWEST_PAIRS or min(len(set(rated)), len(set(cosines))) < 2:
        raise ClweError(
            f"{ratings}: {len(rated)} of its {len(rows)} pairs have vectors; a correlation needs "
            f"{_FEWEST_PAIRS} or more, with differing ratings and cosines"
        )
    return {
        "spearman": round(float(spearmanr(cosines, rated).statistic), 4),
        "pairs": len(rated),
        "coverage": percent(len(rated) / len(rows)),
    }
