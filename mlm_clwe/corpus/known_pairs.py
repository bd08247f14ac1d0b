"""The user's dictionaries as pairs of ids."""

from collections.abc import Mapping, Sequence

import numpy as np

from mlm_clwe.corpus.corpus import Vocabulary
from mlm_clwe.embeddings import Embeddings
from mlm_clwe.io.lexicon import Lexicon

Pairs = Mapping[str, np.ndarray]
"""For languages other than the hub, int64 rows of (hub id, own id)."""


def match_with_hub(
    lexicons: Mapping[str, Lexicon], languages: Sequence[Vocabulary | Embeddings]
) -> dict[str, np.ndarray]:
    """`lexicons` pair the first of `languages` with others."""
    sides = {
        each.language: (each.words, each.text_policy)
        if isinstance(each, Embeddings)
        else (each.vocabulary, each.policy)
        for each in languages
    }
    hub_words, hub_policy = sides[languages[0].language]
    return {
        name: lexicon.match(hub_words, sides[name][0], hub_policy, sides[name][1]).pairs
        for name, lexicon in lexicons.items()
    }


def words_to_keep(lexicons: Mapping[str, Lexicon], languages: Sequence[str]) -> dict[str, set[str]]:
    """Each language's words that stand in a pair."""
    kept: dict[str, set[str]] = {language: set() for language in languages}
    for language, lexicon in lexicons.items():
        kept[languages[0]].update(hub_word for hub_word, _ in lexicon.pairs)
        kept[language].update(word for _, word in lexicon.pairs)
    return kept
