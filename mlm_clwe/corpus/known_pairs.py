"""The user's dictionaries as pairs of ids."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from mlm_clwe.corpus.corpus import Vocabulary
from mlm_clwe.embeddings import Embeddings
from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import PathLike
from mlm_clwe.io.guesses import CERTAIN
from mlm_clwe.io.headwords import Headwords, possible_words
from mlm_clwe.io.lexicon import Lexicon, Pair, Side, read_lexicon, show_pairs
from mlm_clwe.io.tables import write_csv

logger = logging.getLogger(__name__)

UNUSED_PAIRS = "unused-pairs.{}.tsv"  # of a language

Pairs = Mapping[str, np.ndarray]
"""For languages other than the hub, int64 rows of (hub id, own id)."""
Languages = Sequence[Vocabulary | Embeddings]
"""The hub comes first."""


def _sides(languages: Languages, language: str) -> list[Side]:
    own = next(each for each in languages if each.language == language)
    return [
        (each.words, each.text_policy)
        if isinstance(each, Embeddings)
        else (each.vocabulary, each.policy)
        for each in (languages[0], own)
    ]


def _headwords(lexicon: Lexicon, sides: Sequence[Side]) -> list[Headwords]:
    return [Headwords([pair[at] for pair in lexicon.pairs], *sides[at]) for at in (0, 1)]


def read_known(
    path: PathLike, encoding: str, hub: str, language: str, languages: Callable[[], Languages]
) -> Lexicon:
    """The pairs of a file that are fit to learn from. `languages` is called only if need be."""
    try:
        lexicon = read_lexicon(
            path, encoding, (hub, language), lambda: _sides(languages(), language)
        )
    except ClweError as error:
        if not str(error).startswith(str(path)):
            raise
        raise ClweError(str(error).replace(" --encoding", " --dictionary-encoding")) from None
    return lexicon.likely()


def match_with_hub(lexicons: Mapping[str, Lexicon], languages: Languages) -> dict[str, np.ndarray]:
    """`lexicons` pair the first of `languages` with others."""
    matched = {}
    for language, lexicon in lexicons.items():
        (hub_words, hub_policy), (words, policy) = sides = _sides(languages, language)
        first, second = _headwords(lexicon, sides)
        # An entry that is not found stays, as it may show that the columns are swapped.
        pairs = [
            pair
            for a, b in lexicon.pairs
            for pair in product(first.in_corpus(a) or [a], second.in_corpus(b) or [b])
        ]
        match = replace(lexicon, pairs=pairs).match(hub_words, words, hub_policy, policy)
        matched[language] = match.pairs
    return matched


def certain_pairs(lexicon: Lexicon, languages: Languages, language: str) -> list[Pair]:
    """The pairs that may be given as answers, spelt as queries are."""
    first, second = _headwords(lexicon, _sides(languages, language))
    sure = (pair for pair in lexicon.pairs if lexicon.chances.get(pair, 1) >= CERTAIN)
    return [pair for a, b in sure for pair in product(first.meant(a), second.meant(b))]


def list_unused(lexicons: Mapping[str, Lexicon], languages: Languages, folder: Path) -> None:
    """Tell of the pairs that teach nothing, and write them all to a file in `folder`."""
    for language, lexicon in lexicons.items():
        names = languages[0].language, language
        columns = _headwords(lexicon, _sides(languages, language))
        missing = {
            pair: ", ".join(
                name
                for name, column, entry in zip(names, columns, pair, strict=True)
                if not column.in_corpus(entry)
            )
            for pair in lexicon.pairs
        }
        if unused := [pair for pair in missing if missing[pair]]:
            path = folder / UNUSED_PAIRS.format(language)
            write_csv(path, [*names, "not a word of"], [(*pair, missing[pair]) for pair in unused])
            logger.warning(
                f"{lexicon.name}: {len(unused):,} of {len(lexicon):,} pairs teach nothing, as an "
                f"entry is a phrase or not among the words: {show_pairs(unused)}. The run lists "
                f"them in {path.name}"
            )


def words_to_keep(lexicons: Mapping[str, Lexicon], languages: Sequence[str]) -> dict[str, set[str]]:
    """Each language's words that stand in a pair."""
    kept: dict[str, set[str]] = {language: set() for language in languages}
    for language, lexicon in lexicons.items():
        for hub_entry, entry in lexicon.pairs:
            kept[languages[0]] |= possible_words(hub_entry)
            kept[language] |= possible_words(entry)
    return kept
