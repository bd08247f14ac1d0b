"""The verses of USFM and USX files, as the USFM committee's own parser reads them."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError

from mlm_clwe.corpus.sources import file_format
from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import read_lines

_ASIDE_TAGS = {"book", "note", "figure", "sidebar", "periph"}
_ASIDE_CATEGORIES = {"header", "title", "introduction", "sectionpara", "attribute"}
# Remarks, acrostic and psalm headings, liturgical notes, and references inside the text.
_ASIDE_STYLES = {"rem", "sts", "qa", "d", "qd", "lit", "rq", "xt", "fm"}
_SPACED_TAGS = {"para", "cell", "optbreak"}
# With text or a word after it: a draft has many empty verses.
_VERSE_MARKER = re.compile(r"\\v\s+\d\S*\s+(?:[^\\\s]|\\[wz])")
_MIN_VERSES_FOUND = 0.95


class Verse(NamedTuple):
    book: str
    chapter: str
    number: str
    """As the source has it: `3`, `3a`, or `3-5` for verses translated as one."""
    text: str


def read_verses(path: Path, encoding: str = "utf-8") -> list[Verse]:
    """The verses that hold text, without headings, notes, introductions or words' attributes."""
    # The parser takes a no-break space after a marker for part of its name.
    source = "\n".join(read_lines(path, encoding)).replace("\xa0", " ")
    document = _parse(path, source)
    book = chapter = ""
    found: list[tuple[Verse, list[str]]] = []
    parts: list[str] = []
    for item in _walk(document.getroot(), document.grammar, False):
        if isinstance(item, str):
            parts.append(item)
            continue
        parts = []  # of no verse, unless one starts here
        book = item.get("code", book)
        if item.tag == "chapter":
            chapter = item.get("number", chapter)
        elif number := item.get("number"):
            found.append((Verse(book, chapter, number, ""), parts))
    joined = (verse._replace(text=" ".join("".join(parts).split())) for verse, parts in found)
    verses = [verse for verse in joined if verse.text]
    if len(verses) < _MIN_VERSES_FOUND * (marked := len(_VERSE_MARKER.findall(source))):
        raise ClweError(
            f"{path}: not valid USFM, as only {len(verses):,} of its {marked:,} verses can be "
            "read; look for a note or a figure that is not closed"
        )
    return verses


def _parse(path: Path, text: str) -> Any:
    from usfmtc import USX

    form = file_format(path)
    try:
        # As a stream, since the parser would take a short string for a file's name.
        return (USX.fromUsx if form == "USX" else USX.fromUsfm)(io.StringIO(text))
    except ParseError as error:
        raise ClweError(f"{path}, line {error.position[0]}: not valid USX ({error})") from None
    except Exception as error:  # the parser has no error type of its own
        raise ClweError(f"{path}: not valid {form} ({' '.join(str(error).split())})") from None


def _walk(element: Any, grammar: Any, aside: bool) -> Iterator[Any]:
    """In order, the book, chapter and verse elements, and the strings of running text."""
    if element.tag in ("book", "chapter", "verse"):
        yield element
    style = element.get("style", "")
    aside = (
        aside
        or element.tag in _ASIDE_TAGS
        or style in _ASIDE_STYLES
        or grammar.marker_categories.get(style) in _ASIDE_CATEGORIES
    )
    if element.tag in _SPACED_TAGS:
        yield " "
    if not aside:
        yield element.text or ""
    for child in element:
        yield from _walk(child, grammar, aside)
        # A verse that starts in a heading ends it: the paragraph's marker was forgotten.
        aside = aside and not (child.tag == "verse" and element.tag == "para")
        if not aside:
            yield child.tail or ""
