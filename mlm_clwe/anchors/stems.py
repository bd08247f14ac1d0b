"""The base form of each word, from the affixes that its own language shows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mlm_clwe.anchors.profiles import Distribution
from mlm_clwe.anchors.settings import AnchorSettings
from mlm_clwe.anchors.spelling import stem_letters
from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.tensors import Sparse, in_threads, strongest
from mlm_clwe.text.ngrams import code_points, hashed_prefixes, numbered

_MOST_WORDS = 60_000  # rarer ones stay whole
_SHORTEST_STEM, _SHORTEST_BOUND_STEM = 2, 3
_LONGEST_AFFIX, _LONGEST_BASE_AFFIX = 7, 3
_FEWEST_EXAMPLES = 4
_LONG_STEM = 9
# Of the log odds that two words are forms of one, fitted roughly to public lists of lemmas.
_EXAMPLES_WEIGHT, _LENGTH_WEIGHT, _REPLACEMENT_BONUS, _CHANCE_WEIGHT = 0.6, 0.45, 0.7, 0.55
_OWN_USE_WEIGHT, _USUAL_USE_WEIGHT, _BIAS = 2.0, 2.7, -2.0


class _Derivations(NamedTuple):
    words: np.ndarray
    parents: np.ndarray
    log_odds: np.ndarray


class _Cuts(NamedTuple):
    """Each way to cut each word into a stem and a suffix, maybe an empty one."""

    word: np.ndarray
    length: np.ndarray  # of the stem
    added: np.ndarray  # the length of the suffix
    stem: np.ndarray  # these three are numbers, equal for equal strings
    suffix: np.ndarray
    initial: np.ndarray  # of the suffix


def _cuts(spelt: Sequence[str], ids: Sequence[int]) -> _Cuts:
    words = [spelt[word] for word in ids]
    rows, length, prefixes = hashed_prefixes(words)
    added = np.bincount(rows)[rows] - 1 - length
    at = np.flatnonzero((length >= _SHORTEST_STEM) & (added <= _LONGEST_AFFIX))
    suffixes = hashed_prefixes([word[::-1] for word in words])[2][at - length[at] + added[at]]
    initials = code_points("".join(f"{word}\0" for word in words))[at]
    numbers = map(numbered, (prefixes[at], suffixes, initials))
    return _Cuts(np.array(ids, np.int64)[rows[at]], length[at], added[at], *numbers)


def _by_suffix(spelt: Sequence[str], ids: Sequence[int], side: Distribution) -> _Derivations:
    """Each word with the vocabulary words that have its stem and a lesser suffix, or none.

    A change of suffix is believed as far as many stems show it, few strings would by chance, and
    the words that it links are used alike.
    """
    word, length, added, stem, suffix, initial = _cuts(spelt, ids)
    is_common = np.bincount(suffix)[suffix] >= _FEWEST_EXAMPLES
    is_base = (added == 0) | (added <= _LONGEST_BASE_AFFIX) & (length >= _SHORTEST_BOUND_STEM)

    def with_stems(chosen: np.ndarray) -> Sparse:
        return Sparse((chosen[chosen], (chosen.nonzero()[0], stem[chosen])), (len(stem),) * 2)

    bases = with_stems(is_base & is_common & (word < side.corpus.size))
    form, base = (with_stems(added > 0) @ bases.T).tocoo().coords
    parts = initial[form] != initial[base]  # otherwise the stem goes on
    form, base = form[parts], base[parts]
    stem_class = length.clip(max=_LONG_STEM)
    kinds = suffix[base] * (_LONG_STEM + 1) + stem_class[base]
    by_chance = np.bincount(kinds)[kinds] / (
        np.bincount(stem_class[added > 0])[stem_class[base]] + 1
    )
    _, change, examples = np.unique(
        suffix[form] * len(suffix) + suffix[base], return_inverse=True, return_counts=True
    )
    # A parent is shorter, or as long and commoner, so that every chain ends.
    kept = added[base] - added[form] < (word[base] < word[form])
    kept &= examples[change] >= _FEWEST_EXAMPLES
    form, base, change = form[kept], base[kept], change[kept]
    log_odds = (
        _EXAMPLES_WEIGHT * np.log(examples[change] / len(ids) ** 0.5)
        + _LENGTH_WEIGHT * np.log(length[form])
        + _REPLACEMENT_BONUS * (added[base] > 0)
        + _CHANCE_WEIGHT * np.log1p(-by_chance[kept])
        + _like_use(side, word[form], word[base], change)
    )
    return _Derivations(word[form], word[base], log_odds + _BIAS)


def _like_use(
    side: Distribution, words: np.ndarray, parents: np.ndarray, changes: np.ndarray
) -> np.ndarray:
    """From each pair's cosine, and the mean for its change. A rare word has only that mean."""
    vectors = side.profiles.vectors[: side.unbroken].cpu().numpy()
    is_frequent = np.maximum(words, parents) < len(vectors)
    cosines = np.zeros(len(words))
    cosines[is_frequent] = (vectors[words[is_frequent]] * vectors[parents[is_frequent]]).sum(1)
    usual = np.bincount(changes, cosines) / (np.bincount(changes, is_frequent) + 2)
    own = np.where(is_frequent, cosines, usual[changes])
    return _OWN_USE_WEIGHT * own + _USUAL_USE_WEIGHT * usual[changes]


def find_bases(side: Distribution, settings: AnchorSettings) -> np.ndarray:
    """For each word, the id of its base form: the end of a chain of likeliest parents.

    Words that differ only in their accents go to the commonest of them.
    """
    spelt = stem_letters(side.corpus.words[:_MOST_WORDS])
    spelling = numbered(spelt)
    commonest = np.unique(spelling, return_index=True)[1]
    ids = [word for word in commonest.tolist() if not any(map(str.isdigit, spelt[word]))]
    sides = in_threads(lambda s: _by_suffix(s, ids, side), (spelt, [w[::-1] for w in spelt]))
    words, parents, log_odds = map(np.concatenate, zip(*sides, strict=True))
    best = strongest(words, parents, log_odds, 1)
    best = best[log_odds[best] > settings.stem_threshold]
    bases = np.r_[commonest[spelling], len(spelt) : len(side.corpus.words)]
    bases[words[best]] = parents[best]
    while (bases != bases[bases]).any():
        bases = bases[bases]
    return bases


def in_base_forms(text: Corpus, bases: np.ndarray) -> tuple[Corpus, np.ndarray]:
    """The text with each word read as its base form, and the new id of each vocabulary word."""
    counts = np.bincount(bases, text.counts).astype(np.int64)
    kept = np.unique(bases)
    kept = kept[np.lexsort((-counts[kept], kept >= text.size))]
    ids = np.full(len(bases) + 1, len(kept), np.int32)
    ids[kept] = np.arange(len(kept))
    ids[:-1] = ids[bases]
    stems = replace(
        text,
        words=[text.words[word] for word in kept],
        counts=counts[kept],
        size=int((kept < text.size).sum()),
        tokens=ids[text.tokens],
        parallel=None,
    )
    return stems, ids[: text.size].astype(np.int64)
