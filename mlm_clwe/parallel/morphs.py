"""The parts of words through which their forms share links."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from mlm_clwe.anchors.spelling import stem_letters
from mlm_clwe.parallel.settings import ParallelSettings
from mlm_clwe.tensors import Sparse
from mlm_clwe.text.ngrams import numbered

_SINGLE_USE, _RECURRENCE_WEIGHT = 0.9, 0.5
_LONGEST_STEM = 20
_LEAST_LINKS, _USUAL_PAIRS = 0.1, 3


def _cores(spelt: Sequence[str], letters: int) -> list[str]:
    """Each word's run of letters that recurs most beyond chance. It finds a stem after prefixes."""
    runs = [[w[at : at + letters] for at in range(max(len(w) - letters, 0) + 1)] for w in spelt]
    signs, counts = Counter("".join(spelt)), Counter(run for own in runs for run in own)
    surprise = {
        run: _RECURRENCE_WEIGHT * math.log(count - _SINGLE_USE)
        - sum(math.log(signs[sign]) for sign in run)
        for run, count in counts.items()
    }
    return [max(own, key=surprise.__getitem__) for own in runs]


def stem_classes(words: Sequence[str], settings: ParallelSettings) -> list[np.ndarray]:
    """Several guesses at which words have one stem, each as a number for every word.

    The id past `words`, of those too rare to be listed, has a class of its own.
    """
    spelt, length = stem_letters(words), settings.prefix_letters
    guesses = [[word[:end] for word in spelt] for end in (length, length + 1)]
    guesses.append(_cores(spelt, settings.core_letters))
    return [numbered([*stems, ""]) for stems in guesses]


class Nesting:
    """Every way in which one of the first `size` words, the stem, stands inside a word."""

    def __init__(self, spelt: Sequence[str], size: int) -> None:
        holders: dict[str, list[int]] = {}
        for stem, letters in enumerate(spelt[:size]):
            holders.setdefault(letters, []).append(stem)
        found = [
            (word, stem, length / len(letters), f"{letters[:start]} {letters[start + length :]}")
            for word, letters in enumerate(spelt)
            for length in {*range(2, min(len(letters), _LONGEST_STEM)), len(letters)}
            for start in range(len(letters) - length + 1)
            for stem in holders.get(letters[start : start + length], ())
        ]
        words, stems, shares, affixes = zip(*found, strict=True)
        self._words, self._stems, self._shares = np.array(words), np.array(stems), np.array(shares)
        self._affixes, self._shape = numbered(affixes), (len(spelt), size)

    def containment(self) -> Sparse:
        """[words, stems]: the share of a word that a stem makes up."""
        entries = self._shares, (self._words, self._stems)
        return Sparse(entries, shape=self._shape, dtype=np.float32)

    def inflection(self, links: Sparse) -> tuple[np.ndarray, np.ndarray]:
        """For each stem: how surely it is itself a form of a shorter one, and its number of forms.

        `links` has a row for each word. A form is linked to the same words as its stem, and so
        are the other forms with its affixes.
        """
        words, stems, affixes = (
            each[self._shares < 1] for each in (self._words, self._stems, self._affixes)
        )
        totals, size = links.sum(axis=1), self._shape[1]
        units = Sparse(sparse.diags_array(1 / totals.clip(min=_LEAST_LINKS)) @ links).sqrt()
        is_seen = np.minimum(totals[words], totals[stems]) > _LEAST_LINKS
        alike = (units[words] * units[stems]).sum(axis=1) * is_seen
        is_form = np.zeros(len(totals))
        np.maximum.at(is_form, words, alike)
        by_others, others = (np.bincount(affixes, v)[affixes] - v for v in (alike, 1 * is_seen))
        return is_form[:size], np.bincount(stems, by_others / (others + _USUAL_PAIRS), size)
