"""The parts of words through which their forms share links."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from mlm_clwe.anchors.spelling import stem_letters
from mlm_clwe.anchors.stems import numbered
from mlm_clwe.parallel.settings import ParallelSettings
from mlm_clwe.tensors import Sparse

_SINGLE_USE, _RECURRENCE_WEIGHT = 0.9, 0.5
_LONGEST_STEM = 20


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
    return [numbered([*stems, ""])[0] for stems in guesses]


def containment(spelt: Sequence[str], size: int) -> Sparse:
    """[words, the first `size`]: the share of a word that another makes up, standing inside it."""
    holders: dict[str, list[int]] = {}
    for stem, letters in enumerate(spelt[:size]):
        holders.setdefault(letters, []).append(stem)
    found = [
        (word, stem, length / len(letters))
        for word, letters in enumerate(spelt)
        for length in {*range(2, min(len(letters), _LONGEST_STEM)), len(letters)}
        for start in range(len(letters) - length + 1)
        for stem in holders.get(letters[start : start + length], ())
    ]
    words, stems, shares = zip(*found, strict=True)
    return Sparse((shares, (words, stems)), shape=(len(spelt), size), dtype=np.float32)
