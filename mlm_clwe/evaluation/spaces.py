"""What gets evaluated: a language's vectors, from memory, from a file or from a run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mlm_clwe.embeddings import Embeddings, check_one_space
from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import PathLike
from mlm_clwe.io.lexicon import Lexicon, Match, Side, read_lexicon
from mlm_clwe.io.vector_files import language_of, read_vectors
from mlm_clwe.run.run import Run, load
from mlm_clwe.text.policy import TextPolicy


@dataclass(frozen=True)
class Space:
    """Word vectors, and the run that they come from, if any."""

    embeddings: Embeddings
    run: Run | None = None

    @property
    def language(self) -> str:
        return self.embeddings.language

    @property
    def policy(self) -> TextPolicy:
        return self.embeddings.text_policy

    def vector(self, word: str) -> np.ndarray:
        """A word's vector. An unknown word is zero, unless a run can make one from spelling."""
        if word in self.embeddings:
            return self.embeddings[word]
        if self.run is None:
            return np.zeros(self.embeddings.dimensions, dtype=np.float32)
        return self.run.vector(word, self.language)


Vectors = Space | Embeddings | PathLike


def run_space(run: Run, language: str) -> Space:
    return Space(run[language], run)


def open_space(
    vectors: Vectors,
    language: str | None = None,
    max_words: int | None = None,
    encoding: str | None = None,
) -> Space:
    if isinstance(vectors, Embeddings):
        vectors = Space(vectors)
    if isinstance(vectors, Space):
        if max_words is None:
            return vectors
        return replace(vectors, embeddings=vectors.embeddings.head(max_words))
    policy = TextPolicy(language or language_of(vectors))
    return Space(read_vectors(vectors, policy.language, max_words, policy, encoding))


def open_pair(
    source: Vectors | Run,
    target: Vectors | None = None,
    languages: Sequence[str | None] = (None, None),
    max_words: int | None = None,
    encoding: str | None = None,
) -> tuple[Space, Space]:
    """Two sets of vectors, or two languages of the run that is given in place of `source`."""
    if max_words is not None and max_words < 1:
        raise ClweError(f"the number of words to use must be 1 or more, not {max_words}")
    if isinstance(source, Run) or target is None:
        if isinstance(source, Space | Embeddings) or target is not None or _is_file(source):
            raise ClweError("expected two sets of vectors, or one run folder alone")
        run = load(source)
        source, target = (run_space(run, name) for name in run.direction(*languages))
    left = open_space(source, languages[0], max_words, encoding)
    right = open_space(target, languages[1], max_words, encoding)
    check_one_space(left.embeddings, right.embeddings)
    return left, right


def pair_languages(paths: Sequence[PathLike], languages: Sequence[str | None]) -> Sequence[str]:
    """The languages that `open_pair` will give, found without reading any vectors."""
    if len(paths) == 1 and not _is_file(paths[0]):
        return Run(paths[0]).direction(*languages)
    return [given or language_of(path) for given, path in zip(languages, paths, strict=False)]


def _is_file(source: Run | PathLike) -> bool:
    return not isinstance(source, Run) and Path(source).is_file()


def match_dictionary(dictionary: Lexicon | PathLike, source: Space, target: Space) -> Match:
    lexicon = open_lexicon(dictionary, (source, target))
    words = source.embeddings.words, target.embeddings.words
    return lexicon.match(*words, source.policy, target.policy)


def open_lexicon(
    dictionary: Lexicon | PathLike, spaces: Sequence[Space], encoding: str | None = None
) -> Lexicon:
    if isinstance(dictionary, Lexicon):
        return dictionary
    languages = [space.language for space in spaces]
    return read_lexicon(dictionary, encoding, languages, lambda: sides_of(spaces))


def sides_of(spaces: Sequence[Space]) -> list[Side]:
    return [(space.embeddings.words, space.policy) for space in spaces]
