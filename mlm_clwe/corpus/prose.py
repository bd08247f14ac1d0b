"""The one check that lines are prose. It goes by what prose does not hold, and knows no format.

A few odd lines are left out. Many are refused, as too much of the text would go with them.
"""

import re
from collections import Counter
from typing import NoReturn

import regex

from mlm_clwe.corpus.omissions import Omissions, quote
from mlm_clwe.errors import ClweError
from mlm_clwe.text.policy import HAN_AND_KANA, UNSPACED_ALPHABETS

MAX_ODD_SHARE = 0.05  # of the letters
# A line may hold a whole document, which one stray sign does not spoil.
_CHARACTERS_FOR_A_SIGN = 400

_LETTER = regex.compile(r"\p{L}")
_LETTERS = regex.compile(r"[\p{L}\p{M}]+")
# Every sign holds one of these, and most lines hold none.
_SYMBOL = re.compile(r"[\t|\\{}<>\[&_=]")
_SIGNS = {
    # A bar that also ends the line stands for a danda.
    "columns": r"\S *\t\s*\S|\|\|\||^\||(?<= )\|+ (?!.{0,400}\|\s*$)",
    # Editors put words in braces, as they do in brackets.
    "markup": r"""\{(?![^{}"':=_\\]+\})|\}\}|"""
    r"""\\[a-zA-Z]|\[\[|</\w|[/-]-?>|<[a-z!?][^\s<>]*>|\w=["']|&#?\w+;|\w__\w""",
}
_TAG_ON_WORD = re.compile(r"[/_|#=\[(<](?:(?<=\S.)\w|(?<=\()[A-Z]+ )")
_MIN_TAGS = 3
_NUMBER = r"(?<![\p{Ll}\p{Lo}\p{M}\d])\d+"  # and not the tone of a syllable

# Prose has such lines too, so none is left out. Above its share of the lines, a habit is refused.
_HABITS_OF_LINES = {
    "start with a reference": (
        0.1,
        r"^\W*(?:\d ?)?(?:\w+[ .]){0,3}\d+:\d+\S*\s+[^\s\d\p{Ll}]\P{Lu}",
    ),
    "start with a number or a label": (
        0.7,
        rf"^(?:\W*\d|.{{0,16}}{_NUMBER}[^\w\s]*\s|\S{{1,16}}:\s)",
    ),
    "end with a number": (0.7, rf"(?r){_NUMBER}[\])]?\s*$"),
}
_HABITS_OF_WORDS = {
    "hold signs that sentences lack": (0.7, r"^(?=\S{0,99} \S)(?>.{0,50}?[\]\[*<>/^+@#~=_|]){2}"),
    "hold tags in capitals": (0.7, r"^(?>.{0,30}?\p{Ll}\W{1,3}\p{Lu}{2,}\b){3}"),
    "hold one word or a row of fields": (
        0.9,
        rf"^(?=.{{0,30}}$)(?!.*[{HAN_AND_KANA}{UNSPACED_ALPHABETS}])"
        r"\s*(?:\S+|(?:\S+\s+){1,3}[\w-]+)\s*$",
    ),
}
_MIN_HABIT_LINES = 50
_ENDS = 120  # characters at each end of a line, which is where habits show
# Past the first lines, one in so many is looked at.
_FIRST_LINES, _STRIDE = 1000, 61


class ProseCheck:
    """Sees every line of one corpus, in order."""

    def __init__(self, omissions: Omissions, letters: str, pretokenised: bool) -> None:
        self._omissions, self._pretokenised = omissions, pretokenised
        self._letters = str.maketrans(dict.fromkeys(letters, "a"))
        # In tokenised text, whatever stands between spaces is meant as a word.
        kinds = ["columns"] if pretokenised else _SIGNS
        self._signs = {kind: re.compile(_SIGNS[kind]) for kind in kinds}
        habits = _HABITS_OF_LINES | ({} if pretokenised else _HABITS_OF_WORDS)
        self._limits = {habit: share for habit, (share, _) in habits.items()}
        self._patterns = {habit: regex.compile(pattern) for habit, (_, pattern) in habits.items()}
        self._lines = self._kept = self._odd = 0  # the last two in characters
        self._faults: Counter[str] = Counter()
        self._habits: Counter[str] = Counter()
        self._first: dict[str, tuple[str, str]] = {}  # the place and the quoted line

    def admits(self, line: str, unit: str, number: int | str) -> bool:
        """`unit` and `number` give the place, as "a.txt, line" and 7."""
        text = line.translate(self._letters) if self._letters else line
        if not _LETTER.search(text):
            return self._leave_out("no words", line, unit, number)
        if fault := self._fault(text):
            kind, position = fault
            letters = sum(map(len, _LETTERS.findall(text)))
            self._odd += letters
            self._faults[kind] += letters
            return self._leave_out(kind, line, unit, number, position)
        self._kept += len(line)
        self._lines += 1
        stride = 1 if self._lines <= _FIRST_LINES else _STRIDE
        if self._lines % stride == 0:
            ends = text[:_ENDS] + text[_ENDS:][-_ENDS:]
            for habit, pattern in self._patterns.items():
                if pattern.search(ends):
                    self._habits[habit] += stride
                    self._first.setdefault(habit, (f"{unit} {number}", quote(line)))
        return True

    def check(self) -> None:
        """Refuse the text seen so far, if it is not prose."""
        if self._odd > MAX_ODD_SHARE * (self._odd + self._kept):
            ((kind, _),) = self._faults.most_common(1)
            share = self._odd / (self._odd + self._kept)
            self._refuse(kind, f"lines with {kind} make up {share:.0%} of the text")
        for habit, count in self._habits.items():
            if self._lines >= _MIN_HABIT_LINES and count > self._limits[habit] * self._lines:
                self._refuse(habit, f"{min(count / self._lines, 1):.0%} of the lines {habit}")

    def _fault(self, text: str) -> tuple[str, int] | None:
        """What makes a line odd, and where."""
        for kind, pattern in self._signs.items() if _SYMBOL.search(text) else ():
            places = [match.start() for match in pattern.finditer(text)]
            if 0 in places or len(places) * _CHARACTERS_FOR_A_SIGN > len(text):
                return kind, places[0]
        start = text[:100]
        tags = 0 if self._pretokenised else len(_TAG_ON_WORD.findall(start))
        # Without spaces, the sign may be what separates the words.
        if tags >= _MIN_TAGS and 2 * tags > start.count(" ") >= 2:
            return "annotation", 0
        return None

    def _leave_out(
        self, kind: str, line: str, unit: str, number: int | str, around: int = 0
    ) -> bool:
        place, quoted = self._first.setdefault(kind, (f"{unit} {number}", quote(line, around)))
        self._omissions.add(f"lines with {kind}", 1, f"{quoted} ({place})")
        return False

    def _refuse(self, kind: str, cause: str) -> NoReturn:
        place, quoted = self._first[kind]
        refuse_as_not_prose(place, cause, quoted)


def refuse_as_not_prose(place: object, cause: str, quoted: str) -> NoReturn:
    raise ClweError(
        f"{place}: not prose in one language, as {cause}: {quoted}; save the text alone, or give "
        "USFM, USX, subtitles and JSON Lines their suffix (.usfm, .usx, .srt, .jsonl); "
        "--letters names signs that are letters, and --keep-lines all reads every line"
    )
