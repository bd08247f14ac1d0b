"""Words cut into morphs, by the stems and affixes that the run's paradigms show."""

from collections import Counter
from collections.abc import Sequence

from mlm_clwe.dictionary.paradigms import find_paradigms
from mlm_clwe.embeddings import Embeddings

_WORDS, _LONGEST_WORD = 20_000, 40
_SHORTEST_STEM, _SHORTEST_GUESSED_STEM = 2, 3
_STEM_SHARE = 0.7  # of a paradigm's forms, as some are irregular or do not belong
_FEWEST_STEMS = 3  # that an affix must be seen with


def _stem(forms: Sequence[str]) -> str:
    """The longest run of letters that nearly all forms have; empty if there is none."""
    runs = Counter(
        run
        for form in forms
        for run in dict.fromkeys(
            form[start:end]
            for start in range(len(form))
            for end in range(start + _SHORTEST_STEM, min(len(form), _LONGEST_WORD) + 1)
        )
    )
    shared = (run for run, count in runs.items() if count >= _STEM_SHARE * len(forms))
    return max(shared, key=len, default="")


class _Affixes:
    """Those of one end of the word, each with the number of stems that take it."""

    def __init__(self, seen: Sequence[str]) -> None:
        counts = Counter(filter(None, seen))
        self._counts = {affix: n for affix, n in counts.items() if n >= _FEWEST_STEMS}

    def cut(self, affix: str) -> list[str] | None:
        """A chain is cut where both parts are commoner than the whole. None if it is no affix."""
        counts = self._counts
        # Nearly every letter is some affix, so one alone is no reason to cut a known affix.
        shortest = 2 if affix in counts or len(affix) == 2 else 1
        cuts = [
            (min(counts.get(affix[:at], 0), counts.get(affix[at:], 0)), at)
            for at in range(shortest, len(affix) - shortest + 1)
        ]
        count, at = max(cuts, default=(0, 0))
        if count > counts.get(affix, 0):
            parts = (self.cut(part) for part in (affix[:at], affix[at:]))
            return [morph for part in parts for morph in part or ()]
        return [affix] if affix in counts else None if affix else []


class Segmenter:
    def __init__(self, embeddings: Embeddings) -> None:
        self._stem_of: dict[str, str] = {}
        prefixes, suffixes = [], []
        for forms in find_paradigms(embeddings.head(_WORDS)).values():
            stem = _stem(forms) if len(forms) > 1 else ""
            for form in forms:
                self._stem_of[form] = stem if stem and stem in form else form
                prefix, _, suffix = form.partition(self._stem_of[form])
                prefixes.append(prefix)
                suffixes.append(suffix)
        self._stems = set(self._stem_of.values())
        self._prefixes, self._suffixes = _Affixes(prefixes), _Affixes(suffixes)

    def cut(self, word: str) -> list[str]:
        """Morphs that add up to the word. A rare word goes by the longest known stem in it."""
        if word in self._stem_of:
            prefix, stem, suffix = word.partition(self._stem_of[word])
            before = self._prefixes.cut(prefix) or [prefix]
            return list(filter(None, [*before, stem, *(self._suffixes.cut(suffix) or [suffix])]))
        if len(word) <= _LONGEST_WORD and not any(map(str.isdigit, word)):
            for length in range(len(word), _SHORTEST_GUESSED_STEM - 1, -1):
                for start in range(len(word) - length + 1):
                    if (stem := word[start : start + length]) in self._stems:
                        first = self._prefixes.cut(word[:start])
                        last = self._suffixes.cut(word[start + length :])
                        if first is not None and last is not None:
                            return [*first, stem, *last]
        return [word]
