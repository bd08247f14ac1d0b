"""The text policy: how a language's corpora, dictionaries and queries all become words."""

import base64
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from functools import cache
from typing import Any

from mlm_clwe.errors import ClweError
from mlm_clwe.text.languages import has_dotless_i, primary_code

# Scripts that put no space between words.
HAN_AND_KANA = r"\p{Han}\p{Hiragana}\p{Katakana}\u30fc\p{Yi}"
UNSPACED_ALPHABETS = (
    r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tai_Tham}\p{New_Tai_Lue}\p{Tai_Le}"
    r"\p{Javanese}\p{Balinese}"
)
APOSTROPHES = "'’‘"

# No part of a spelling: the soft hyphen, direction marks, the word joiner, variation selectors,
# the BOM, and the lone surrogates that a cut-off emoji leaves in JSON.
_INVISIBLE = re.compile(
    r"[\xad\u061c\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufe00-\ufe0f\ufeff\ud800-\udfff]"
)
_CURLY_APOSTROPHE = re.compile(f"[{APOSTROPHES[1:]}]")
_DOTTED_I = re.compile("i\u0307+")
_BEFORE_THAI = re.compile(r"[\x00-\u0dff]+")  # the first unspaced script in Unicode
_JOINERS = r"\u200c\u200d"
# No word starts with a mark, a trailing vowel or a small kana, or ends with a leading vowel
# or the sign that stacks consonants.
_INSIDE_SYLLABLE = (
    rf" +(?=[\p{{M}}{_JOINERS}ะาำະາຳーゃゅょァィゥェォャュョ々])"
    r"|(?<=[\p{Logical_Order_Exception}\u17d2\u1039]) +"
)


@dataclass(frozen=True)
class TextPolicy:
    """NFC, lower case and a tokeniser, for one language.

    A word is a run of letters, marks and digits; any other character stands alone.
    """

    language: str = ""
    """Decides the lower case of I, which is dotless in Turkish and Azerbaijani."""
    letters: str = ""
    """More characters that count as letters, such as the apostrophe."""
    pretokenised: bool = False
    """Split at white space only."""
    split_han: bool = False
    """Each Han or kana character stands alone: for stray Chinese or Japanese in other text."""
    segmenter: str = field(default="", repr=False)
    """A sentencepiece model, in base64, that cuts scripts written without spaces."""
    separators: str = ""
    """Signs that stand between words as a space does."""
    apostrophes: str = ""
    """Where in a word the apostrophe is a letter: "inside", and perhaps "start" and "end"."""

    def with_spaces(self, text: str) -> str:
        for separator in self.separators:
            text = text.replace(separator, " ")
        return text

    def normalise(self, text: str) -> str:
        text, dotless = self.with_spaces(text), has_dotless_i(self.language)
        if text.isascii() and not dotless:
            return text.lower()
        # A zero-width space marks a word boundary in Thai and Khmer.
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text).replace("\u200b", " "))
        if "'" in self.letters and "’" not in self.letters:  # editors curl the apostrophe unasked
            text = text.replace("’", "'")
        if self.apostrophes:
            text = _CURLY_APOSTROPHE.sub("'", text)
        if dotless:
            text = text.replace("I", "ı")
        return unicodedata.normalize("NFC", _DOTTED_I.sub("i", text.lower()))

    def tokenise(self, text: str) -> list[str]:
        """The normalised words of a text. No word is empty or holds white space."""
        return self.split(self.normalise(text))

    def split(self, normalised: str) -> list[str]:
        """`tokenise` for text that is already normalised."""
        if self.pretokenised:
            return normalised.split()
        if _BEFORE_THAI.fullmatch(normalised):  # most text, and much faster
            if normalised.isalpha():
                return [normalised]
            return _word_pattern(self.letters, False, self.apostrophes).findall(normalised)
        words = _word_pattern(self.letters, self.split_han, self.apostrophes).findall(normalised)
        if self.segmenter:
            model = _sentencepiece(self.segmenter)
            return [piece for word in words for piece in _segment(word, model)]
        return words

    def space_out(self, strings: Iterable[str]) -> list[str]:
        """Each normalised string's words, with spaces between them. Most strings are one plain
        word, perhaps with a comma or a full stop, and those need no pattern."""
        stops = {stop for stop in ",." if stop not in self.letters and not self.pretokenised}
        spaced = []
        for string in strings:
            if string.isascii() and string.isalnum():
                spaced.append(string)
            elif string.isascii() and string[:-1].isalnum() and string[-1] in stops:
                spaced.append(f"{string[:-1]} {string[-1]}")
            else:
                spaced.append(" ".join(self.split(string)))
        return spaced

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "TextPolicy":
        blank = cls().to_dict()
        if not isinstance(values, Mapping) or any(
            type(value) is not type(blank.get(name, ...)) for name, value in values.items()
        ):
            raise ClweError("the stored text policy is damaged")
        # Format 1, which had no separators, gave these codes a dotted i.
        if "separators" not in values and primary_code(values.get("language", "")) in (
            "azj",
            "azb",
        ):
            return cls(**{**values, "language": ""})
        return cls(**values)


@cache
def _compile(pattern: str) -> Any:
    import regex

    return regex.compile(pattern)


@cache
def _word_pattern(letters: str, split_han: bool, apostrophes: str) -> Any:
    extra = "".join(f"\\U{ord(letter):08x}" for letter in letters + letters.lower())
    letter = rf"\p{{L}}\p{{M}}\p{{N}}{extra}"
    if split_han:
        letter = f"[[{letter}]--[{HAN_AND_KANA}]]"
    word = f"[{letter}][{letter}{_JOINERS}]*"
    if apostrophes:
        start, end = ("'?" * (place in apostrophes) for place in ("start", "end"))
        word = f"{start}{word}(?:'{word})*{end}"
    # Control characters separate words, as white space does.
    return _compile(rf"(?V1){word}|[^\s\p{{Cc}}{_JOINERS}]")


@cache
def _sentencepiece(model: str) -> Any:
    from sentencepiece import SentencePieceProcessor

    try:
        return SentencePieceProcessor(model_proto=base64.b64decode(model))
    except (RuntimeError, ValueError):
        raise ClweError("the stored sentencepiece model is damaged") from None


def _segment(word: str, model: Any) -> list[str]:
    """Cut a word's runs of unspaced script into pieces; Latin words and numerals stay whole."""
    parts = _compile(f"([{HAN_AND_KANA}{UNSPACED_ALPHABETS}]+)").split(word)
    parts[1::2] = (" ".join(model.encode(run, out_type=str)) for run in parts[1::2])
    return _compile(_INSIDE_SYLLABLE).sub("", " ".join(parts)).split()
