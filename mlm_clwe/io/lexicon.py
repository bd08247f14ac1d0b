"""Bilingual word lists, and how they meet two vocabularies."""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import PathLike
from mlm_clwe.io.word_lists import read_word_rows
from mlm_clwe.text.policy import TextPolicy

logger = logging.getLogger(__name__)

MISSING_CAUSES = ("multi_word", "source_missing", "translation_missing", "both_missing")
# A semicolon or comma, unless it stands in a number or in brackets.
_SENSE_BREAK = re.compile(r"(?:;|,(?!\d))(?![^(]*\))")
_LISTED = 10

Finder = Callable[[str], int | None]


@dataclass(frozen=True, eq=False)
class Match:
    """A lexicon as rows of two vocabularies."""

    pairs: np.ndarray
    """Unique (source row, target row) pairs in the lexicon's order: int64 [n, 2]."""
    missing: dict[str, list[str]]
    """For each of `MISSING_CAUSES`, the source entries left without any pair."""

    def answers(self) -> dict[int, set[int]]:
        """The target rows of each source row."""
        answers: dict[int, set[int]] = {}
        for source, target in self.pairs.tolist():
            answers.setdefault(source, set()).add(target)
        return answers


@dataclass(frozen=True)
class Lexicon:
    """Many-to-many (source, target) pairs, each listed once."""

    pairs: Sequence[tuple[str, str]]
    name: str = "the dictionary"
    unusable: Sequence[str] = ()
    """The lines of its file that hold no pair, each with the cause."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "pairs", tuple(dict.fromkeys((s, t) for s, t in self.pairs)))

    def __len__(self) -> int:
        return len(self.pairs)

    def reversed(self) -> "Lexicon":
        return replace(self, pairs=[(target, source) for source, target in self.pairs])

    def normalised(self, source: TextPolicy, target: TextPolicy) -> "Lexicon":
        """The same pairs in the spelling that the policies give to a corpus."""
        pairs = [(source.normalise(s), target.normalise(t)) for s, t in self.pairs]
        return replace(self, pairs=pairs)

    def match(
        self,
        source_words: Sequence[str],
        target_words: Sequence[str],
        source_policy: TextPolicy | None = None,
        target_policy: TextPolicy | None = None,
    ) -> Match:
        """Find the pairs in two vocabularies, whatever their letter case and Unicode form.

        Raises `ClweError` if no pair is found, or if the columns are evidently swapped.
        """
        source_policy = source_policy or TextPolicy()
        find_source = word_finder(source_words, source_policy)
        find_target = word_finder(target_words, target_policy or TextPolicy())
        entries: dict[int | str, list[tuple[str, str]]] = {}
        for pair in self.pairs:
            row = find_source(pair[0])
            key = source_policy.normalise(pair[0]) if row is None else row
            entries.setdefault(key, []).append(pair)

        found = _find_pairs(self.pairs, find_source, find_target)
        self._check_direction(found, _find_pairs(self.reversed().pairs, find_source, find_target))
        if not found:
            raise ClweError(
                f"{self.name}: none of its {len(self)} pairs, such as {_show(self.pairs)}, is in "
                f"the vocabularies ({', '.join(source_words[:4])} ... and "
                f"{', '.join(target_words[:4])} ...); are its columns swapped, or other languages?"
            )
        missing: dict[str, list[str]] = {cause: [] for cause in MISSING_CAUSES}
        for key, pairs in entries.items():
            if not any(pair in found for pair in pairs):
                missing[_cause(pairs, isinstance(key, int), find_target)].append(pairs[0][0])
        return Match(np.array(list(dict.fromkeys(found.values())), dtype=np.int64), missing)

    def _check_direction(self, *readings: dict[tuple[str, str], tuple[int, int]]) -> None:
        # A word that is its own translation fits both ways, so it is no evidence.
        straight, swapped = (
            [p for p in found if p[0].lower() != p[1].lower()] for found in readings
        )
        if len(swapped) > 2 * len(straight):
            raise ClweError(
                f"{self.name}: the columns look swapped: {len(straight)} pairs are in the "
                f"vocabularies as written, but {len(swapped)} the other way round, such as "
                f"{_show(swapped)}; swap the columns or the languages"
            )


def word_finder(words: Sequence[str], policy: TextPolicy) -> Finder:
    """A word's row: that of the same string, or else of the first that normalises alike."""
    exact = {word: row for row, word in enumerate(words)}
    folded: dict[str, int] = {}
    for row, word in enumerate(words):
        folded.setdefault(policy.normalise(word), row)
    return lambda word: exact[word] if word in exact else folded.get(policy.normalise(word))


def read_lexicon(
    path: PathLike, encoding: str | None = None, languages: Sequence[str] = ()
) -> Lexicon:
    """Read two columns of words; each sense in a cell such as `run; flee` makes a pair.

    A header that names both `languages` (source, target) decides which column is which.
    """
    rows, unusable = read_word_rows(path, encoding, languages)
    for problem in unusable[:_LISTED]:
        logger.warning("%s, %s (skipped)", path, problem)
    if len(unusable) > _LISTED:
        logger.warning("%s: %d more lines skipped", path, len(unusable) - _LISTED)
    if not rows:
        raise ClweError(f"{path}: holds no word pairs")
    pairs = [pair for row in rows for pair in product(senses(row.first), senses(row.second))]
    return Lexicon(pairs, str(path), tuple(unusable))


def senses(cell: str) -> list[str]:
    senses = [sense.strip() for sense in _SENSE_BREAK.split(cell) if sense.strip()]
    # A comma that divides nothing is part of the word: MUSE lists `however,`.
    return senses if len(senses) > 1 else [cell.rstrip("; ") or cell]


def _find_pairs(
    pairs: Sequence[tuple[str, str]], find_source: Finder, find_target: Finder
) -> dict[tuple[str, str], tuple[int, int]]:
    return {
        pair: (source, target)
        for pair in pairs
        if (source := find_source(pair[0])) is not None
        and (target := find_target(pair[1])) is not None
    }


def _cause(pairs: list[tuple[str, str]], source_found: bool, find_target: Finder) -> str:
    if all(" " in source + target for source, target in pairs):
        return "multi_word"
    if source_found:
        return "translation_missing"
    target_found = any(find_target(target) is not None for _, target in pairs)
    return "source_missing" if target_found else "both_missing"


def _show(pairs: Sequence[tuple[str, str]]) -> str:
    return ", ".join(f"{source} → {target}" for source, target in pairs[:3])
