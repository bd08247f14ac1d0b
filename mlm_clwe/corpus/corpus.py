"""One language's words and tokenised text."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from mlm_clwe.embeddings import Embeddings
from mlm_clwe.text.policy import TextPolicy

_STRETCHES = 1000
_RICHNESS_TOKENS = 200_000


@dataclass(frozen=True, eq=False, repr=False)
class Vocabulary:
    """The words that a language's ids stand for.

    Ids follow frequency. Those below `size` are the vocabulary, which is trained and exported.
    Those from `size` up are rarer words, known only through their spelling. The id `len(words)`
    stands for every word too rare to be listed.
    """

    language: str
    words: Sequence[str]
    counts: np.ndarray  # int64, one for each of `words`
    size: int
    policy: TextPolicy = field(default=TextPolicy(), kw_only=True)

    @property
    def vocabulary(self) -> Sequence[str]:
        return self.words[: self.size]

    def embeddings(self, matrix: np.ndarray) -> Embeddings:
        """The vocabulary with a row of `matrix` for each word."""
        return Embeddings(self.language, self.vocabulary, matrix, self.policy)

    def encode(self, sentences: Sequence[Sequence[str]]) -> "Corpus":
        """Other tokenised text under these ids."""
        ids = {word: row for row, word in enumerate(self.words)}
        tokens = np.array([ids.get(w, len(ids)) for words in sentences for w in words], np.int32)
        offsets = np.cumsum([0, *map(len, sentences)])
        own = self.language, self.words, self.counts, self.size
        return Corpus(*own, tokens, offsets, policy=self.policy)


@dataclass(frozen=True, eq=False, repr=False)
class Corpus(Vocabulary):
    """A vocabulary with its text: token ids and sentence boundaries."""

    tokens: np.ndarray  # int32, flat and usually memory-mapped
    offsets: np.ndarray  # int64; sentence i is tokens[offsets[i] : offsets[i + 1]]
    parallel: "Corpus | None" = field(default=None, kw_only=True)
    """The translated lines under these ids. Sentence i matches that of the other languages' lines,
    and is empty where this language lacks it."""

    @property
    def sentences(self) -> int:
        return len(self.offsets) - 1

    @property
    def parallel_share(self) -> float:
        """How much of the text the translated lines make up."""
        return min(len(self.parallel.tokens) / len(self.tokens), 1.0) if self.parallel else 0.0

    def lengths(self, sentences: np.ndarray) -> np.ndarray:
        return self.offsets[sentences + 1] - self.offsets[sentences]

    def sentence_numbers(self) -> np.ndarray:
        """The sentence of each token."""
        return np.repeat(np.arange(self.sentences, dtype=np.int32), np.diff(self.offsets))

    def select(self, sentences: np.ndarray) -> Self:
        """The text of these sentences alone. Words and counts stay those of the whole."""
        lengths = self.lengths(sentences)
        offsets = np.r_[0, lengths.cumsum()]
        shifts = np.repeat(self.offsets[sentences] - offsets[:-1], lengths)
        return replace(self, tokens=self.tokens[shifts + np.arange(len(shifts))], offsets=offsets)

    def sample(self, max_tokens: int) -> Self:
        """The whole text, or about `max_tokens` of it in stretches from end to end."""
        if len(self.tokens) <= max_tokens:
            return self
        count = max(self.sentences * max_tokens // len(self.tokens), 1)
        length = max(count // _STRETCHES, 1)
        starts = spread(self.sentences // length, count // length) * length
        return self.select((starts[:, None] + np.arange(length)).ravel())


def same_words(ours: Sequence[Vocabulary], theirs: Sequence[Vocabulary]) -> bool:
    first, second = ([(v.language, v.size, list(v.words)) for v in side] for side in (ours, theirs))
    return first == second


def inflection(corpora: Sequence[Corpus]) -> list[float]:
    """The log of each language's word forms over the poorest one's, in equally much text."""
    tokens = min(_RICHNESS_TOKENS, *(len(corpus.tokens) for corpus in corpora))
    forms = [len(np.unique(corpus.sample(tokens).tokens)) for corpus in corpora]
    return [float(np.log(count / min(forms))) for count in forms]


def spread(total: int, count: int) -> np.ndarray:
    """`count` of the numbers below `total`, evenly spaced."""
    return ((np.arange(count) + 0.5) * total / count).astype(np.int64)
