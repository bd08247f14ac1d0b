"""From a word list's entries, such as `to love`, `-penda` or `you (sg)`, to a corpus's words."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from anyascii import anyascii

from mlm_clwe.io.entries import without_notes, without_punctuation
from mlm_clwe.io.lexicon import word_finder
from mlm_clwe.text.policy import TextPolicy

# An article or an infinitive's marker is short, common in the text, and leads many entries.
_MARKED = re.compile(r"([^ '’]{1,4})[ '’]([^ ]+)")
_COMMON_WORDS, _MARKED_ENTRIES = 100, 3
_HYPHENS = tuple("-‐–=")
_STEM_SOUNDS = 4  # a shorter stem, on its own or at a word's edge, is mostly another word


def possible_words(entry: str) -> set[str]:
    """All that `Headwords` could make of an entry, known before there is a corpus."""
    plain = without_punctuation(without_notes(entry))
    marked = _MARKED.fullmatch(plain)
    return {entry, without_notes(entry), plain, marked[2] if marked else plain}


class Headwords:
    """Reads the entries of one column. The corpus and the column decide, not the language."""

    def __init__(self, entries: Iterable[str], words: Sequence[str], policy: TextPolicy) -> None:
        self._words, self._policy = words, policy
        self._find = word_finder(words, policy)
        marked = filter(None, (_MARKED.fullmatch(self._plain(entry)) for entry in set(entries)))
        common = set(words[:_COMMON_WORDS])
        self._markers = Counter(match[1] for match in marked if match[1] in common)

    def _plain(self, entry: str) -> str:
        spelt = self._policy.normalise(without_notes(entry))
        return without_punctuation(spelt, self._policy.letters).strip("=") or spelt

    def meant(self, entry: str, markers_needed: int = _MARKED_ENTRIES) -> list[str]:
        """The words that an entry surely stands for, or else the entry itself."""
        for form in (entry, without_notes(entry)):
            if self._find(form) is not None:
                return [self._policy.normalise(form)]
        plain = self._plain(entry)
        if any(self._hyphens(entry)) and len(anyascii(plain)) < _STEM_SOUNDS:
            return [self._policy.normalise(entry)]
        if self._find(plain) is not None:
            return [plain]
        if (marked := _MARKED.fullmatch(plain)) and self._markers[marked[1]] >= markers_needed:
            return [marked[2]]
        options = [part.strip() for part in plain.split("/")]  # as in he/she
        return [each for each in options if each[1:] and self._find(each) is not None] or [plain]

    def in_corpus(self, entry: str) -> list[str]:
        """The corpus's words for an entry: good enough to learn from, if not to give as answers.

        A stem that never stands alone gets the commonest word that is built on it.
        """
        if self._find(entry) is not None:  # as it is, since vectors may tell capitals apart
            return [entry]
        if found := [word for word in self.meant(entry, 1) if self._find(word) is not None]:
            return found
        (before, after), stem = self._hyphens(entry), self._plain(entry)
        if not (before or after) or len(anyascii(stem)) < _STEM_SOUNDS:
            return []
        at = self._lines.find("\n" * (not before) + stem + "\n" * (not after))
        return [self._words[self._lines.count("\n", 0, at + 1) - 1]] if at >= 0 else []

    def _hyphens(self, entry: str) -> tuple[bool, bool]:
        return without_notes(entry).startswith(_HYPHENS), without_notes(entry).endswith(_HYPHENS)

    @cached_property
    def _lines(self) -> str:
        return "\n".join(["", *self._words, ""])
