"""Glosses as aligned text, as JSON or as a page."""

import json
from collections.abc import Iterator, Sequence

import regex
from jinja2 import Environment, PackageLoader, StrictUndefined
from wcwidth import wcswidth

from mlm_clwe.errors import ClweError
from mlm_clwe.gloss.glosses import GlossedSentence, GlossedWord

LEGEND = "word? is doubtful; *word is guessed from the spelling of an unknown word; *** is unknown"
_WIDTH, _GAP = 100, 2
_CONTROL = regex.compile(r"[\p{Cc}\p{Zl}\p{Zp}]")  # a terminal would obey these


def marked(word: GlossedWord) -> str:
    if word.status == "unknown":
        return f"*{word.meaning or '**'}"
    return word.meaning + "?" * (word.status == "doubtful")


def _aligned(sentence: GlossedSentence) -> Iterator[str]:
    """The sentence, then rows of morphs over rows of meanings."""
    yield _CONTROL.sub(" ", sentence.text).strip()
    rows, used = ["", ""], 0
    for word in sentence.words:
        cells = [_CONTROL.sub(" ", cell) for cell in ("-".join(word.morphs), marked(word))]
        width = max(map(wcswidth, cells)) + _GAP
        if used and used + width > _WIDTH:
            yield from map(str.rstrip, rows)
            rows, used = ["", ""], 0
        padded = (cell + " " * (width - wcswidth(cell)) for cell in cells)
        rows, used = [row + cell for row, cell in zip(rows, padded, strict=True)], used + width
    yield from map(str.rstrip, rows)


def format_glosses(sentences: Sequence[GlossedSentence], style: str = "text") -> str:
    """As `text`, `json` or `html`. Only JSON keeps the lines that have no word."""
    if style == "json":
        objects = [
            {"line": line, "text": text, "words": [word._asdict() for word in words]}
            for line, (text, words) in enumerate(sentences, 1)
        ]
        return json.dumps(objects, ensure_ascii=False, indent=1) + "\n"
    if style == "text":
        return "\n".join("\n".join([*_aligned(each), ""]) for each in sentences if each.words)
    if style != "html":
        raise ClweError(f"unknown format {style!r}; choose text, json or html")
    loader = PackageLoader(__package__, "assets")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    page = environment.get_template("gloss.html")
    return page.render(sentences=sentences, marked=marked, legend=LEGEND) + "\n"
