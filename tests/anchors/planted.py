"""Planted languages as corpora, and how many of their translations a result has found."""

from dataclasses import replace

import numpy as np

from mlm_clwe.corpus.prepare import prepare_corpora
from mlm_clwe.corpus.settings import CorpusSettings
from mlm_clwe.corpus.synthetic import generate_languages


def planted_corpora(folder, languages=("aa", "bb"), cognates=0.2):
    """The corpora, and for each language after the first the true {hub id: own id}."""
    planted = generate_languages(languages, words=120, sentences=4000, cognates=cognates)
    corpora = prepare_corpora(planted.write(folder), CorpusSettings(), folder / "tokens")
    ids = [{word: row for row, word in enumerate(corpus.vocabulary)} for corpus in corpora]
    truths = [
        {
            ids[0][a]: own[b]
            for a, b in planted.pairs(languages[0], language)
            if a in ids[0] and b in own
        }
        for language, own in zip(languages[1:], ids[1:], strict=True)
    ]
    return corpora, truths


def enciphered(corpus):
    """The corpus with every character, punctuation too, moved into the Ethiopic block."""
    characters = sorted(set("".join(corpus.words)))
    table = {ord(character): 0x1200 + n for n, character in enumerate(characters)}
    return replace(corpus, words=[word.translate(table) for word in corpus.words])


def share_found(pairs, truth):
    """Of the true pairs, the share whose hub word has its partner first in `pairs`."""
    first = dict(reversed(pairs.tolist()))
    return np.mean([first.get(word) == partner for word, partner in truth.items()])
