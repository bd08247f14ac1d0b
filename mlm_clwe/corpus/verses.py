"""Matching the verses of several translations by their references."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from mlm_clwe.corpus.reading import Line
from mlm_clwe.corpus.scripture import Verse, read_verses
from mlm_clwe.corpus.sources import Source
from mlm_clwe.errors import ClweError

_MOST_MERGED = 200
_Reference = tuple[str, str, int]  # book, chapter and verse
_Passage = tuple[Path, Verse, list[_Reference]]


def _passages(source: Source) -> Iterator[_Passage]:
    """Each verse with its file and what it covers: `3a` is a part of 3, and `3-5` is three."""
    homes: dict[_Reference, Path] = {}
    for path in source.files:
        for verse in read_verses(path, source.options["encoding"]):
            numbers = [int(digits) for digits in re.findall(r"\d+", verse.number)]
            if not (verse.book and numbers and max(numbers) - min(numbers) < _MOST_MERGED):
                raise ClweError(
                    f"{path}, {_named(verse)}: not a reference by which verses can be matched; "
                    "a book needs its \\id line, and a verse its number"
                )
            chapter = str(int(verse.chapter)) if verse.chapter.isdecimal() else verse.chapter
            covered = [
                (verse.book.upper(), chapter, n) for n in range(min(numbers), max(numbers) + 1)
            ]
            if (home := homes.setdefault(covered[0], path)) != path:
                raise ClweError(f"{path}, {_named(verse)}: stands in {home} too; keep one of them")
            yield path, verse, covered
    if not homes:
        raise ClweError(f"{source.name}: holds no verses, and only those are read")


def _named(verse: Verse) -> str:
    return f"{verse.book} {verse.chapter}:{verse.number}".strip()


def match_verses(sources: Sequence[Source]) -> list[list[Line]]:
    """Equally many lines for each source, empty where it lacks the verse.

    Verses that any source merges are merged in all. If one has only some of them, its line
    matches only those with the same gap.
    """
    translations = [list(_passages(source)) for source in sources]
    goes_on = {later for own in translations for *_, covered in own for later in covered[1:]}

    def start(reference: _Reference) -> _Reference:
        while reference in goes_on:
            reference = (*reference[:2], reference[2] - 1)
        return reference

    found = []
    for own in translations:
        groups: dict[_Reference, list[_Passage]] = defaultdict(list)
        for passage in own:
            groups[start(passage[2][0])].append(passage)
        found.append(dict(map(_joined, groups.values())))
    rows = dict.fromkeys(key for lines in found for key in lines)
    return [[lines.get(key, Line("", "", "")) for key in rows] for lines in found]


def _joined(group: Sequence[_Passage]) -> tuple[frozenset[_Reference], Line]:
    path, first, _ = group[0]
    line = Line(" ".join(verse.text for _, verse, _ in group), f"{path},", _named(first))
    return frozenset(reference for *_, covered in group for reference in covered), line
