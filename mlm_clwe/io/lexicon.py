"""Bilingual word lists, and how they meet two vocabularies."""

import logging
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import product

import numpy as np

from mlm_clwe.errors import ClweError
from mlm_clwe.io.entries import (
    is_doubted,
    is_placeholder,
    senses,
    without_notes,
    without_punctuation,
)
from mlm_clwe.io.files import PathLike, format_suffix
from mlm_clwe.io.guesses import LIKELY, weigh_guesses
from mlm_clwe.io.lift import is_lift, read_lift
from mlm_clwe.io.pair_rows import Fit, PairRows
from mlm_clwe.io.senses import pair_senses
from mlm_clwe.io.sheets import read_sheets
from mlm_clwe.io.toolbox import is_toolbox, read_toolbox
from mlm_clwe.text.policy import TextPolicy

logger = logging.getLogger(__name__)

MISSING_CAUSES = ("multi_word", "source_missing", "translation_missing", "both_missing")
MAX_ROW_PAIRS = 1000
_LISTED = 10
_TAG_MARKS = set("/:|#_")

Pair = tuple[str, str]
Finder = Callable[[str], int | None]
Side = tuple[Sequence[str], TextPolicy]
"""A language's words, the most frequent first, and how text becomes them."""


class NoPairFound(ClweError):
    """Which may mean no more than that the vocabularies were a sample."""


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

    pairs: Sequence[Pair]
    name: str = "the dictionary"
    unusable: Sequence[str] = ()
    """The lines of its file that hold no pair, each with the cause."""
    chances: Mapping[Pair, float] = field(default_factory=dict)
    """Of being right, for the pairs that the file doubts by a score, rank or question mark."""
    guesses: int = 0
    """How many meanings of a draft came back unchecked."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "pairs", tuple(dict.fromkeys((s, t) for s, t in self.pairs)))

    def __len__(self) -> int:
        return len(self.pairs)

    def reversed(self) -> "Lexicon":
        return self._respelt(lambda source, target: (target, source))

    def normalised(self, source: TextPolicy, target: TextPolicy) -> "Lexicon":
        """The same pairs in the spelling that the policies give to a corpus."""
        return self._respelt(lambda s, t: (source.normalise(s), target.normalise(t)))

    def _respelt(self, change: Callable[[str, str], Pair]) -> "Lexicon":
        chances = {change(*pair): chance for pair, chance in self.chances.items()}
        return replace(self, pairs=[change(*pair) for pair in self.pairs], chances=chances)

    def likely(self) -> "Lexicon":
        """Without the pairs that its own scores or ranks speak against."""
        pairs = [pair for pair in self.pairs if self.chances.get(pair, 1) >= LIKELY]
        if len(pairs) < len(self) or self.guesses:
            message = self._why_unlikely(pairs)
            if not pairs:
                raise ClweError(message)
            logger.warning("%s", message)
        chances = {pair: self.chances[pair] for pair in pairs if pair in self.chances}
        return replace(self, pairs=pairs, chances=chances, guesses=0)

    def _why_unlikely(self, likely: Sequence[Pair]) -> str:
        if self.guesses:
            return (
                f"{self.name}: {self.guesses:,} meanings are unchecked guesses, so none of them is "
                f"given as an answer, and the run learns from {len(likely):,} of {len(self):,} "
                "pairs; to vouch for a guess, delete the note or cell that calls it unchecked"
            )
        unlikely = [pair for pair, chance in self.chances.items() if chance < LIKELY]
        return (
            f"{self.name}: by their score or rank, {len(unlikely):,} of {len(self):,} pairs are "
            f"not a word's best or have a chance under {LIKELY}, such as {show_pairs(unlikely)}. "
            "They are left out; remove the columns of numbers to use every row"
        )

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
        entries: dict[int | str, list[Pair]] = {}
        for pair in self.pairs:
            row = find_source(pair[0])
            key = source_policy.normalise(pair[0]) if row is None else row
            entries.setdefault(key, []).append(pair)

        found = _find_pairs(self.pairs, find_source, find_target)
        self._check_direction(found, _find_pairs(self.reversed().pairs, find_source, find_target))
        if not found:
            raise NoPairFound(
                f"{self.name}: none of its {len(self)} pairs, such as {show_pairs(self.pairs)}, "
                f"is in the vocabularies ({', '.join(source_words[:4])} ... and "
                f"{', '.join(target_words[:4])} ...); {_why_none(source_words, target_words)}"
            )
        missing: dict[str, list[str]] = {cause: [] for cause in MISSING_CAUSES}
        for key, pairs in entries.items():
            if not any(pair in found for pair in pairs):
                missing[_cause(pairs, isinstance(key, int), find_target)].append(pairs[0][0])
        return Match(np.array(list(dict.fromkeys(found.values())), dtype=np.int64), missing)

    def _check_direction(self, *readings: dict[Pair, tuple[int, int]]) -> None:
        # A word that is its own translation fits both ways, so it is no evidence.
        straight, swapped = (
            [p for p in found if p[0].lower() != p[1].lower()] for found in readings
        )
        if len(swapped) > 2 * len(straight):
            raise ClweError(
                f"{self.name}: the columns look swapped: {len(straight)} pairs are in the "
                f"vocabularies as written, but {len(swapped)} the other way round, such as "
                f"{show_pairs(swapped)}; swap the columns or the languages"
            )


def word_finder(words: Sequence[str], policy: TextPolicy) -> Finder:
    """A word's row: that of the same string, or else of the first that normalises alike."""
    exact = {word: row for row, word in enumerate(words)}
    folded: dict[str, int] = {}
    for row, word in enumerate(words):
        folded.setdefault(policy.normalise(word), row)
    return lambda word: exact[word] if word in exact else folded.get(policy.normalise(word))


def read_lexicon(
    path: PathLike,
    encoding: str | None = None,
    languages: Sequence[str] = (),
    sides: Callable[[], Sequence[Side]] | None = None,
) -> Lexicon:
    """Read a LIFT or Toolbox lexicon, or two columns of words. `run; flee` makes two pairs.

    A header or language tags that name `languages` (source, target) decide which words are which.
    Where they leave it open, the vocabularies do; only then is `sides` called for them.
    """
    rows, unusable = _read_rows(path, encoding, languages, _fit(sides) if sides else None)
    guesses = sum(row.unchecked for row in rows)
    chances: dict[Pair, float] = {}
    for row in weigh_guesses(rows):
        firsts, seconds = senses(row.first), senses(row.second)
        if len(firsts) * len(seconds) > MAX_ROW_PAIRS:
            raise ClweError(
                f"{path}, {row.place}: {len(firsts)} by {len(seconds)} senses make more than "
                f"the limit of {MAX_ROW_PAIRS:,} pairs in a row"
            )
        pairs = list(product(firsts, seconds))
        if row.chance is None:  # in a program's table, `-` is a token like any other
            pairs = [pair for pair in pairs if not _either(is_placeholder, pair)]
        if not pairs:
            unusable.append(f"{row.place}: no translation: {f'{row.first} {row.second}'[:60]!r}")
        for pair in pairs:
            most = LIKELY if _either(is_doubted, pair) else 1
            chance = most if row.chance is None else min(row.chance, most)
            chances[pair] = max(chance, chances.get(pair, 0))
    for problem in unusable[:_LISTED]:
        logger.warning("%s, %s (skipped)", path, problem)
    if len(unusable) > _LISTED:
        logger.warning("%s: %d more lines skipped", path, len(unusable) - _LISTED)
    if not chances:
        raise ClweError(f"{path}: holds no word pairs")
    doubted = {pair: chance for pair, chance in chances.items() if chance < 1}
    return Lexicon(list(chances), str(path), tuple(unusable), doubted, guesses)


def _read_rows(
    path: PathLike, encoding: str | None, languages: Sequence[str], fit: Fit | None
) -> PairRows:
    if format_suffix(path) == ".json":
        raise ClweError(f"{path}: JSON is not read as a dictionary; use a table, LIFT or SFM")
    if is_lift(path):
        return PairRows(pair_senses(path, read_lift(path), languages, fit), [])
    if is_toolbox(path, encoding):
        return PairRows(pair_senses(path, read_toolbox(path, encoding), languages, fit), [])
    return read_sheets(path, encoding, languages, fit)


def _either(holds: Callable[[str, str], bool], pair: Pair) -> bool:
    return holds(*pair) or holds(*reversed(pair))


def _fit(sides: Callable[[], Sequence[Side]]) -> Fit:
    finders = cache(lambda: [word_finder(*side) for side in sides()])

    @cache
    def row_of(side: int, cell: str) -> int | None:
        return finders()[side](without_punctuation(without_notes(senses(cell)[0])))

    def fit(entries: list[Pair]) -> float:
        found = [
            (source, target)
            for first, second in entries
            if first != second
            and (source := row_of(0, first)) is not None
            and (target := row_of(1, second)) is not None
        ]
        # A word counts once, as a column such as the part of speech repeats a few. A common one
        # counts for more, as a text also holds stray words of its neighbours' languages.
        rows = ({pair[side] for pair in found} for side in (0, 1))
        return math.prod(sum((row + 100) ** -0.5 for row in side) for side in rows)

    return fit


def _why_none(*vocabularies: Sequence[str]) -> str:
    for words in vocabularies:
        tagged = [word for word in words[:100] if _TAG_MARKS.intersection(word[1:])]
        if 2 * len(tagged) > len(words[:100]):
            return (
                f"the vectors' words carry a prefix or tag, as in {tagged[0]!r}: save each "
                "language's rows in a file of its own, with the words alone"
            )
    return "are its columns swapped, or other languages?"


def _find_pairs(
    pairs: Sequence[Pair], find_source: Finder, find_target: Finder
) -> dict[Pair, tuple[int, int]]:
    return {
        pair: (source, target)
        for pair in pairs
        if (source := find_source(pair[0])) is not None
        and (target := find_target(pair[1])) is not None
    }


def _cause(pairs: list[Pair], source_found: bool, find_target: Finder) -> str:
    if all(" " in source + target for source, target in pairs):
        return "multi_word"
    if source_found:
        return "translation_missing"
    target_found = any(find_target(target) is not None for _, target in pairs)
    return "source_missing" if target_found else "both_missing"


def show_pairs(pairs: Sequence[Pair]) -> str:
    return ", ".join(f"{source} → {target}" for source, target in pairs[:3])
