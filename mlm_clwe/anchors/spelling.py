"""Spellings that can be compared across scripts: in Latin letters, and by rough sound."""

import re
import unicodedata
from collections.abc import Callable, Sequence

from anyascii import anyascii
from sklearn.feature_extraction.text import TfidfTransformer

from mlm_clwe.tensors import Sparse
from mlm_clwe.text.ngrams import ngram_counts

# Letters that loans and romanisations confuse: voicing is dropped, and three vowels are left.
SOUND_CLASSES = str.maketrans("bvwfdzjcgqxyeou", "ppuptsikkksiiuu", "h")
VOWELS = "aiu"  # among those classes
_NGRAMS = (2, 3)
_SYLLABIC_FROM = 1.5  # Latin letters for each sign


class _ByLetter(dict[int, str]):
    """A table for `str.translate` that asks `change` once for each letter."""

    def __init__(self, change: Callable[[str], str]) -> None:
        self._change = change

    def __missing__(self, code: int) -> str:
        return self.setdefault(code, self._change(chr(code)))


_NO_ACCENTS = _ByLetter(lambda letter: "" if unicodedata.combining(letter) else letter)
_LATIN = _ByLetter(anyascii)


def unaccented(word: str) -> str:
    return unicodedata.normalize("NFD", word).translate(_NO_ACCENTS) or word


def stem_letters(words: Sequence[str]) -> list[str]:
    """A syllable's sign hides where a stem ends, so a script of syllables is romanised."""
    plain, latin = list(map(unaccented, words)), [word.translate(_LATIN) for word in words]
    if sum(map(len, latin)) <= _SYLLABIC_FROM * sum(map(len, plain)):
        return plain
    return [
        re.sub(r"[\W_]", "", each.lower()) or own for each, own in zip(latin, plain, strict=True)
    ]


def _single(letters: str) -> str:
    return re.sub(r"([a-z])\1+", r"\1", letters)


def romanised(word: str) -> str:
    """Letters from a to z alone, none doubled. A glottal sign often carries a vowel."""
    return _single(re.sub("[^a-z]", "", re.sub("['`]", "a", anyascii(word).lower())))


def sound(word: str) -> str:
    """The word's sound classes and digits; a symbol stays as it is."""
    return _single(re.sub("[^a-z0-9]", "", anyascii(word).lower()).translate(SOUND_CLASSES)) or word


def tf_idf(counts: Sparse) -> Sparse:
    """Unit rows in which rare columns weigh most. Overwrites `counts`."""
    counts.sum_duplicates()
    return Sparse(TfidfTransformer().fit_transform(counts))


def ngram_vectors(words: Sequence[str]) -> Sparse:
    return tf_idf(ngram_counts(words, _NGRAMS))
