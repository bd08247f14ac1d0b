"""The words of the page, each with its translations, neighbours, count and place on the map."""

import logging
from collections.abc import Mapping
from typing import Any

import numpy as np
from anyascii import anyascii

from mlm_clwe.report.examples import example_sentences
from mlm_clwe.report.geometry import WordMap, neighbours
from mlm_clwe.run.folder import stored_corpus
from mlm_clwe.run.run import Run

logger = logging.getLogger(__name__)

CANDIDATES, NEIGHBOURS = 5, 6


def gather_entries(
    run: Run, into: Mapping[str, str], words: int, map_words: int
) -> list[dict[str, Any]]:
    """For each language of `into`, the columns that `words.js` reads.

    The first `words` words have an entry. Those after them are only candidates or map points.
    Words are named by their row: that keeps the file small, and `__proto__` out of any key.
    """
    rows = {
        name: {word: row for row, word in enumerate(run[name].words[: max(words, map_words)])}
        for name in into
    }
    candidates = {name: _candidates(run, name, into[name], words, rows) for name in into}
    word_map = WordMap([run[name].head(map_words) for name in into])
    languages = []
    for name in into:
        listed, spelt = run[name].head(words), list(rows[name])
        corpus = stored_corpus(run.folder, name)
        counts = dict(zip(corpus.words, corpus.counts.tolist(), strict=True)) if corpus else {}
        mapped = word_map.points[name]
        others = np.array([run.vector(word, name) for word in spelt[len(mapped) :]])
        places = np.concatenate([mapped, word_map.place(others)])
        languages.append(
            {
                "code": name,
                "into": into[name],
                "size": len(run[name]),
                "mapped": len(mapped),
                "words": spelt,
                "latin": [(letter, anyascii(letter)) for letter in sorted(set("".join(spelt)))],
                "counts": [counts.get(word, 0) for word in listed.words],
                "candidates": candidates[name],
                "neighbours": neighbours(listed.matrix, NEIGHBOURS).tolist(),
                "places": places.round().astype(int).ravel().tolist(),
            }
        )
    return languages


def _candidates(
    run: Run, source: str, target: str, words: int, rows: Mapping[str, dict[str, int]]
) -> list[list[int]]:
    """For each word, a row and a confidence in per cent, by turns. New words join `rows`."""
    found: dict[str, list[int]] = {word: [] for word in run[source].words[:words]}
    logger.info("Translating %s %s words", f"{len(found):,}", source)
    for entry in run.lexicon(source, target, list(found), CANDIDATES):
        row = rows[target].setdefault(entry.target, len(rows[target]))
        found[entry.source] += [row, round(100 * entry.confidence)]
    return list(found.values())


def gather_examples(run: Run, language: str, words: list[str]) -> dict[str, list[Any]]:
    """Each sentence once, and for each word the numbers of its sentences."""
    corpus = stored_corpus(run.folder, language)
    found = example_sentences(corpus, words) if corpus else {}
    numbers: dict[str, int] = {}
    uses = [[numbers.setdefault(text, len(numbers)) for text in each] for each in found.values()]
    return {"sentences": list(numbers), "uses": uses}
