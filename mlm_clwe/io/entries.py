"""What people write in a cell of a word list, besides the word."""

import re
import unicodedata

# A semicolon or comma, unless it stands in a number or in brackets.
_SENSE_BREAK = re.compile(r"(?:;|,(?!\d))(?![^(]*\))")
_NOTE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}")
# Marks for "I do not know", and a spreadsheet's own errors, such as #NAME?.
_PLACEHOLDER = re.compile(r"[-‐–—−_?？؟.…/*() ]+|#?n/a|#[a-z/0]+[?!]", re.IGNORECASE)
_QUESTION = re.compile(r"[?？؟]\)?$|^\(?[?？؟]")


def senses(cell: str) -> list[str]:
    senses = [sense.strip() for sense in _SENSE_BREAK.split(cell) if sense.strip()]
    # A comma that divides nothing is part of the word: MUSE lists `however,`.
    return senses if len(senses) > 1 else [cell.rstrip("; ") or cell]


def is_placeholder(entry: str, other: str) -> bool:
    """Whether `entry` stands in for the missing translation of `other`."""
    return bool(_PLACEHOLDER.fullmatch(entry)) and entry != other and any(map(str.isalpha, other))


def is_doubted(entry: str, other: str) -> bool:
    """Whether `entry` has a question mark that is not that of a question."""
    return bool(_QUESTION.search(entry)) and not _QUESTION.search(other)


def without_notes(entry: str) -> str:
    """`you` of `you (sg)`."""
    return " ".join(_NOTE.sub("", entry).split()) or entry


def without_punctuation(text: str, letters: str = "") -> str:
    """`text` without the punctuation and spaces at its ends, but for those among `letters`."""
    marks = {mark for mark in text if unicodedata.category(mark)[0] in "PZ"} - set(letters)
    return text.strip("".join(marks))
