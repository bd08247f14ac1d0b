"""The senses of a Toolbox or Shoebox lexicon in standard format (SFM), by the markers of MDF."""

import re
from itertools import islice
from pathlib import Path

from mlm_clwe.errors import ClweError
from mlm_clwe.io.cells import is_workbook
from mlm_clwe.io.files import PathLike, format_suffix, read_lines
from mlm_clwe.io.senses import Sense

_FIELD = re.compile(r"\s*\\(\S+)(.*)")
_START = re.compile(r"\s*\\(_sh|lx)\s")
_HEAD_LINES = 20
# English, national and regional; or with a language's code, as in \g_fra.
_MEANING = re.compile(r"([gd])(?:([enr])|_(.+))")


def is_toolbox(path: PathLike, encoding: str | None) -> bool:
    """Toolbox has no suffix of its own. A pipe cannot be read twice, so it goes by its name."""
    if format_suffix(path) == ".sfm":
        return True
    if is_workbook(path) or not Path(path).is_file():
        return False
    head = list(islice(filter(str.strip, read_lines(path, encoding)), _HEAD_LINES))
    return any(map(_START.match, head)) and bool(_FIELD.match(head[0]))


def _fields(path: PathLike, encoding: str | None) -> list[tuple[int, str, str]]:
    """Lines, markers and texts. A line without a marker goes on with the field above."""
    fields: list[tuple[int, str, list[str]]] = []
    for number, line in enumerate(read_lines(path, encoding), 1):
        if start := _FIELD.fullmatch(line):
            fields.append((number, start[1], start[2].split()))
        elif fields:
            fields[-1][2].extend(line.split())
    return [(number, marker, " ".join(words)) for number, marker, words in fields]


def read_toolbox(path: PathLike, encoding: str | None = None) -> list[Sense]:
    """A headword is the citation form or else the lexeme, and a subentry is its own."""
    senses: list[Sense] = []
    for line, marker, text in _fields(path, encoding):
        if marker in ("lx", "se"):
            senses.append(Sense(line, {"\\lx": text}))
        elif not senses:
            continue
        elif marker == "lc" and text:
            senses[-1].headwords["\\lx"] = text
        elif marker == "sn":
            senses.append(Sense(line, senses[-1].headwords))
        elif marker == "nt":
            senses[-1].notes.append(text)
        elif text and (meaning := _MEANING.fullmatch(marker)):
            # Not even \ge need be English, so a marker's letter names no language.
            tag = meaning[3] or f"\\g{meaning[2]}"
            texts = senses[-1].glosses if meaning[1] == "g" else senses[-1].definitions
            texts.append((tag, text))
    if not senses:
        raise ClweError(f"{path}: no record starts with \\lx; is it a lexicon with MDF's markers?")
    return senses
