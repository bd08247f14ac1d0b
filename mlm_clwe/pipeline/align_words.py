"""`align-words`: which words of two matching texts translate each other."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from mlm_clwe.corpus.corpus import Corpus, Vocabulary
from mlm_clwe.corpus.parallel import ParallelText
from mlm_clwe.corpus.settings import CorpusSettings
from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import PathLike, atomic_write, check_new_file
from mlm_clwe.parallel.settings import ParallelSettings
from mlm_clwe.text.policy import TextPolicy

logger = logging.getLogger(__name__)

_Token = tuple[str, int | None]  # and the place that its links are given to


def align_words(
    sources: Mapping[str, PathLike],
    out: PathLike | None = None,
    *,
    tokenised: PathLike | None = None,
    corpus: CorpusSettings | None = None,
    settings: ParallelSettings | None = None,
) -> list[list[tuple[int, int]]]:
    """For each line of two matching texts, the places of the words that translate each other.

    Places count the strings between spaces, from 0, and `out` gets them as `0-0 1-2`. With
    `tokenised` they count words and signs as `train` cuts them, and that file gets those.
    """
    corpus, settings = corpus or CorpusSettings(), settings or ParallelSettings()
    if len(sources) != 2:
        raise ClweError("give two texts whose lines match, such as en=nt.en.txt sw=nt.sw.txt")
    if out and tokenised and Path(out).resolve() == Path(tokenised).resolve():
        raise ClweError(f"{out}: is named for both the links and the tokenised lines")
    for path in filter(None, (out, tokenised)):
        check_new_file(path)
    corpus.check_languages(sources)
    text = ParallelText.of(sources, corpus)
    if text.is_scripture and not tokenised:
        raise ClweError("verses have no lines to count places in; name a file with --tokenised")
    text.check()
    rows = list(zip(*text.lines.values(), strict=True))
    if text.is_scripture:
        rows = [row for row in rows if all(line.text for line in row)]
    first, second = sides = [
        [_tokens(line.text, policy, not tokenised) for line in lines]
        for lines, policy in zip(zip(*rows, strict=True), map(text.policy, sources), strict=True)
    ]
    _check_lengths([row[0].place for row in rows], sides, settings.max_words)

    from mlm_clwe.parallel.aligner import Aligner  # bad input should not wait for torch

    aligner = Aligner(list(map(_corpus, sources, sides)), settings)
    aligner.train()
    found = []
    for ours, theirs, links in zip(first, second, aligner.links(), strict=True):
        places = ((ours[own][1], theirs[other][1]) for own, other in links)
        found.append(sorted({(i, j) for i, j in places if i is not None and j is not None}))
    if tokenised:
        with atomic_write(tokenised) as file:
            for both in zip(first, second, strict=True):
                print(*(" ".join(word for word, _ in own) for own in both), sep=" ||| ", file=file)
    if out:
        with atomic_write(out) as file:
            file.write(format_links(found))
    return found


def format_links(lines: Sequence[Sequence[tuple[int, int]]]) -> str:
    return "".join(" ".join(f"{i}-{j}" for i, j in links) + "\n" for links in lines)


def _tokens(line: str, policy: TextPolicy, between_spaces: bool) -> list[_Token]:
    """A comma helps to align its line, but its link is not that of the word before it."""
    if not between_spaces:
        return [(word, place) for place, word in enumerate(policy.tokenise(line))]
    found: list[_Token] = []
    for place, words in enumerate(map(policy.tokenise, line.split())):
        is_word = [any(map(str.isalnum, word)) for word in words]
        for word, counts in zip(words, is_word, strict=True):
            found.append((word, place if counts or not any(is_word) else None))
    return found


def _check_lengths(
    places: Sequence[str], sides: Sequence[Sequence[Sequence[_Token]]], max_words: int
) -> None:
    long = [
        place
        for place, *both in zip(places, *sides, strict=True)
        if max(map(len, both)) > max_words
    ]
    if long:
        logger.warning(
            f"{long[0]}: has over {max_words} words; {len(long):,} such lines get no links"
        )


def _corpus(language: str, lines: Sequence[Sequence[_Token]]) -> Corpus:
    sentences = [[word for word, _ in line] for line in lines]
    words = list(dict.fromkeys(word for line in sentences for word in line))
    return Vocabulary(language, words, np.ones(len(words), np.int64), len(words)).encode(sentences)
