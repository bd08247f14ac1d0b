"""From the senses of a LIFT or Toolbox lexicon, in any number of languages, to word pairs."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import PathLike
from mlm_clwe.io.guesses import noted_confidence
from mlm_clwe.io.language_names import is_same_language
from mlm_clwe.io.pair_rows import Fit, PairRow, fit_of

logger = logging.getLogger(__name__)

_NOT_SPELLING = re.compile(r"fonipa|audio|zxxx|-x-(emic|etic)", re.IGNORECASE)
_JOINER = re.compile(r"(?<=\w)_(?=\w)")  # a gloss has it in place of a space
_MOST_TAGS = 10  # on each side; the commonest are considered

Tagged = list[tuple[str, str]]
"""Texts, each after its language's tag or its field's marker."""


@dataclass
class Sense:
    line: int
    headwords: dict[str, str]
    """By tag."""
    glosses: Tagged = field(default_factory=list)
    definitions: Tagged = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class _Reading(NamedTuple):
    headword_tag: str
    gloss_tag: str
    is_reversed: bool

    @property
    def tags(self) -> tuple[str, str]:
        """Of the source and of the target language."""
        return (self[1], self[0]) if self.is_reversed else (self[0], self[1])


def _as_gloss(definition: str) -> str:
    """A comma in a phrase, as in `a large, black bird`, divides no senses."""
    return "; ".join(
        part.replace(",", "") if any(" " in each.strip() for each in part.split(",")) else part
        for part in map(str.strip, definition.split(";"))
    )


def _sense_rows(sense: Sense, headword: str, tag: str) -> list[PairRow]:
    """WeSay's users edit the definition, so that counts where no gloss is vouched for."""

    def rows(texts: Tagged) -> list[PairRow]:
        noted = ((text, noted_confidence(text, sense.notes)) for own, text in texts if own == tag)
        return [PairRow(f"line {sense.line}", headword, t, n, n is not None) for t, n in noted]

    glossed = rows([(own, _JOINER.sub(" ", text)) for own, text in sense.glosses])
    if any(not row.unchecked for row in glossed):
        return glossed
    return rows([(own, _as_gloss(text)) for own, text in sense.definitions]) or glossed


def _rows(senses: Sequence[Sense], reading: _Reading) -> list[PairRow]:
    rows = [
        row
        for sense in senses
        if (headword := sense.headwords.get(reading.headword_tag))
        for row in _sense_rows(sense, headword, reading.gloss_tag)
    ]
    best: dict[str, PairRow] = {}
    for at, row in enumerate(rows):  # a draft lists a word's likeliest meaning first
        if row.unchecked and best.setdefault(row.first, row) is not row:
            rows[at] = row._replace(chance=0.0)
    return [row.reversed() for row in rows] if reading.is_reversed else rows


def _commonest(tags: Counter[str]) -> list[str]:
    """Toolbox's usual gloss goes before all others."""
    found = sorted(dict(tags.most_common(_MOST_TAGS)), key=lambda tag: tag != "\\ge")
    return [tag for tag in found if not _NOT_SPELLING.search(tag)] or found


def _named_readings(readings: list[_Reading], languages: Sequence[str]) -> list[_Reading]:
    """Those whose tags name most of the two languages, and no other."""
    named = {}
    for reading in readings:
        same = list(map(is_same_language, reading.tags, languages))
        if False not in same:
            named[reading] = same.count(True)
    return [reading for reading in named if named[reading] == max(named.values())]


def _choose(
    path: PathLike, senses: Sequence[Sense], languages: Sequence[str], fit: Fit | None
) -> _Reading:
    """By the tags, then by the vocabularies, and then as the file has it."""
    heads = _commonest(Counter(tag for sense in senses for tag in sense.headwords))
    meanings = _commonest(Counter(t for s in senses for t, _ in s.glosses + s.definitions))
    if not heads or not meanings:
        raise ClweError(f"{path}: holds no entry with a gloss or a definition")
    holds = (
        f"its headwords are in {', '.join(map(repr, heads))} "
        f"and its meanings in {', '.join(map(repr, meanings))}"
    )
    readings = [_Reading(*each) for each in product(heads, meanings, (False, True))]
    if not (readings := _named_readings(readings, languages)):
        raise ClweError(f"{path}: does not pair {' and '.join(languages)}; {holds}")
    if fit and len(readings) > 1:
        fits = {reading: fit_of(_rows(senses, reading), fit) for reading in readings}
        readings = [reading for reading in readings if 2 * fits[reading] >= max(fits.values())]
    if len({reading[:2] for reading in readings}) > 1:
        logger.warning("%s: %s; reading %r with %r", path, holds, *readings[0][:2])
    return readings[0]


def pair_senses(
    path: PathLike, senses: Sequence[Sense], languages: Sequence[str], fit: Fit | None
) -> list[PairRow]:
    """The pairs run from the first of `languages` to the second, whichever has the headwords."""
    return _rows(senses, _choose(path, senses, languages, fit))
