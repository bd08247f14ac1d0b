"""Pairs of words that differ in one affix, and the signs that they are forms of one word.

An alternation is the two affixes, such as -ed and -ing. As in Soricut and Och (2015), it is
believed as far as many stems show it and their vectors agree.
"""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from mlm_clwe.embeddings import Embeddings, unit_rows

_SHORTEST_STEM, _LONGEST_AFFIX = 2, 8
_PARTNERS = 40  # a word is compared with this many of its stem's commonest words
_UNRELATED, _CLOSE = 0.1, 0.3  # cosines
_BLOCK = 1000
# The model goes no further than the vocabularies that it was fitted on.
_SIZES, _RICHNESS = (2500, 20_000), (0.5, 4.0)


class WordPairs(NamedTuple):
    commoner: np.ndarray
    rarer: np.ndarray
    features: dict[str, np.ndarray]


def _numbered(strings: Iterable[str]) -> np.ndarray:
    return np.unique(np.array(list(strings), f"U{_LONGEST_AFFIX}"), return_inverse=True)[1]


def _cuts(spelt: Sequence[str]) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Each way to cut a word after a stem that another word has: its row, stem and suffix."""
    holders: dict[str, list[int]] = {}
    for row, word in enumerate(spelt):
        shortest = max(_SHORTEST_STEM, len(word) - _LONGEST_AFFIX, (len(word) + 2) // 3)
        for cut in range(shortest, len(word) + 1):
            holders.setdefault(word[:cut], []).append(row)
    shared = {stem: rows for stem, rows in holders.items() if len(rows) > 1}
    rows = np.array([row for each in shared.values() for row in each], np.int64)
    sizes = np.array([len(each) for each in shared.values()], np.int64)
    suffixes = [spelt[row][len(stem) :] for stem, each in shared.items() for row in each]
    return rows, np.repeat(np.arange(len(shared)), sizes), suffixes


def _with_one_stem(stems: np.ndarray, initials: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of cuts whose suffixes start differently, so that the stem is all that they share."""
    starts = stems.searchsorted(stems)
    places, pairs = np.arange(len(stems)) - starts, []
    for partner in range(_PARTNERS):
        later = np.flatnonzero(places > partner)
        both = np.stack([starts[later] + partner, later])
        pairs.append(both[:, initials[both[0]] != initials[both[1]]])
    first, second = np.concatenate(pairs, axis=1)
    return first, second


def _cosines(vectors: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    cosines = np.zeros(len(first), np.float32)
    for start in range(0, len(first), _BLOCK):
        block = slice(start, start + _BLOCK)
        cosines[block] = np.einsum("ij,ij->i", vectors[first[block]], vectors[second[block]])
    return cosines


def _by_suffix(spelt: Sequence[str], vectors: np.ndarray) -> tuple[WordPairs, float]:
    """Also how much of the language's morphology is at this end of its words."""
    rows, stems, suffixes = _cuts(spelt)
    suffix, lengths = _numbered(suffixes), np.array(list(map(len, suffixes)))
    first, second = _with_one_stem(stems, _numbered(each[:1] for each in suffixes))
    cosines = _cosines(vectors, rows[first], rows[second])
    affixes = np.sort([suffix[first], suffix[second]], axis=0)
    _, alternation, examples = np.unique(
        affixes[0] * len(suffix) + affixes[1], return_inverse=True, return_counts=True
    )
    evidence = np.where(cosines > _CLOSE, cosines**2, 0)
    productivity = np.bincount(affixes.ravel(), np.tile(evidence, 2)) + 0.1
    richness = np.clip(productivity.sum() / len(spelt), *_RICHNESS)
    usual = np.bincount(alternation, cosines) / (examples + 2)
    mass = float((evidence[examples[alternation] > 1] ** 2).sum()) + 0.1

    kept = cosines > _UNRELATED
    first, second, affixes = first[kept], second[kept], affixes[:, kept]
    features = {
        "cosine": cosines[kept],
        "alternation_cosine": usual[alternation[kept]],
        # Of the stems that take the rarer affix, the share that take the other as well.
        "overlap": np.log(examples[alternation[kept]] / np.bincount(suffix)[affixes].min(0)),
        "productivity": np.log(productivity[affixes].min(0) / len(spelt) ** 0.5),
        "richness": np.full(len(first), np.log(richness)),
        "stem_words": np.log(np.bincount(stems)[stems[first]]),
        "length_gap": abs(lengths[first] - lengths[second]),
        "rank_gap": np.log((rows[second] + 20) / (rows[first] + 20)),
    }
    return WordPairs(rows[first], rows[second], features), mass


def related_pairs(embeddings: Embeddings) -> WordPairs:
    """By suffix and by prefix. The vectors tell which of the two the language prefers."""
    vectors = unit_rows(embeddings.matrix)
    vectors = unit_rows(vectors - vectors.mean(0))
    # Decomposed, since a stem can end within a Korean syllable. Numbers have no forms.
    spelt = [
        "" if any(map(str.isdigit, word)) else unicodedata.normalize("NFD", word)
        for word in embeddings.words
    ]
    ends, masses = zip(
        *(_by_suffix(each, vectors) for each in (spelt, [word[::-1] for word in spelt])),
        strict=True,
    )
    commoner, rarer = (np.concatenate([end[at] for end in ends]) for at in (0, 1))
    features = {
        name: np.concatenate([end.features[name] for end in ends]) for name in ends[0].features
    }
    shares = np.log(masses) - np.log(sum(masses))
    features["end_share"] = np.repeat(shares, [len(end.rarer) for end in ends])
    closest = np.zeros(len(vectors), np.float32)
    for rows in (commoner, rarer):
        np.maximum.at(closest, rows, features["cosine"])
    features["closest_cosine"] = closest[rarer]
    features["bias"] = np.ones(len(rarer))
    # A small vocabulary shows less of a morphology that is just as rich.
    features["size"] = np.full(len(rarer), np.log(np.clip(len(vectors), *_SIZES) / _SIZES[1]))
    # Where suffixes pile up, as in Turkish, a word's closest form is often much longer or shorter.
    weights = (features["cosine"] >= closest[rarer]) * features["cosine"] ** 2
    weights = weights * np.exp(features["end_share"])
    usual_gap = (weights @ features["length_gap"] + 1) / (weights.sum() + 1)
    features["length_gap"] = features["length_gap"] / usual_gap
    features["agglutination"] = np.full(len(rarer), np.log(usual_gap))
    return WordPairs(commoner, rarer, features)
