"""What a text shows of its orthography: signs that separate words, and apostrophes as letters."""

import re
import unicodedata
from collections import Counter

import regex

from mlm_clwe.text.policy import APOSTROPHES, HAN_AND_KANA, UNSPACED_ALPHABETS

_LETTER = rf"[[\p{{L}}\p{{M}}]--[{HAN_AND_KANA}{UNSPACED_ALPHABETS}]]"
_GAP = regex.compile(rf"(?V1)(?<={_LETTER})(?: ?([\p{{P}}\p{{S}}]) ?| )(?={_LETTER})")
_SEPARATOR_NAME = re.compile("WORD ?(SPACE|SEPARATOR|DIVIDER)")
_WORD = regex.compile(r"'?[\p{L}\p{M}]+(?:'[\p{L}\p{M}]+)*'?")

_LONGEST_MEAN_WORD = 30  # characters
# Fewer words with an apostrophe are stray names and loans: distinct ones, and a share of the text.
_MIN_WORDS, _MIN_SHARE = 5, 0.001
_CLITICS = 8


def word_separators(text: str) -> str:
    """The signs that Unicode names so, and any that all but takes the place of the space."""
    gaps = Counter(_GAP.findall(text))
    enough = max(9 * gaps.pop("", 0), len(text) / _LONGEST_MEAN_WORD)
    return "".join(
        sign
        for sign, count in sorted(gaps.items())
        if _SEPARATOR_NAME.search(unicodedata.name(sign, ""))
        or (count > enough and sign not in APOSTROPHES)
    )


def apostrophe_places(lowered: str) -> str:
    """Where in a word the apostrophe is a letter, as `TextPolicy.apostrophes` has it."""
    for apostrophe in APOSTROPHES:
        lowered = lowered.replace(apostrophe, "'")
    if lowered.count("'") <= _MIN_SHARE * lowered.count(" "):  # most text, and much faster
        return ""
    words: Counter[str] = Counter()
    for string, count in Counter(lowered.split()).items():
        for word in [string] if string.isalpha() else _WORD.findall(string):
            words[word] += count
    if not _is_letter_inside(words):
        return ""
    edges = {"start": 0, "end": -1}
    return " ".join(["inside", *(edge for edge in edges if _is_letter_at(edges[edge], words))])


def _is_letter_inside(words: Counter[str]) -> bool:
    """An apostrophe that is no letter joins one of a few clitics to a word that stands alone."""
    cut = {word: parts for word in words if len(parts := word.strip("'").split("'")) > 1}
    if len(cut) < _MIN_WORDS or sum(words[word] for word in cut) < _MIN_SHARE * words.total():
        return False
    standing_alone = sum(
        2 * words[max(parts, key=len)] >= words[word] for word, parts in cut.items()
    ) / len(cut)
    with_clitic = max(
        sum(count for _, count in Counter(p[side] for p in cut.values()).most_common(_CLITICS))
        for side in (0, -1)
    ) / len(cut)
    # In a small text few words stand alone, and the clitics tell. But `k'` may be a letter.
    return standing_alone < (0.1 if with_clitic > 0.8 else 0.5)


def _is_letter_at(edge: int, words: Counter[str]) -> bool:
    """A quotation mark falls on words that are mostly seen without it."""
    marked = {word: count for word, count in words.items() if word[edge] == "'"}
    usual = sum(count for word, count in marked.items() if count > max(words[word.strip("'")], 1))
    return usual > max(sum(marked.values()) / 2, _MIN_WORDS)
