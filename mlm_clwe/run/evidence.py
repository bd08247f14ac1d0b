"""Signs that a lexicon is right, other than the cosines that training and mapping push up.

Even a failed run has close mutual neighbours, so cosines only choose the lexicon here. It is then
asked to predict how the other language uses its words. What both sides share to the letter would
pass any such test, be the rest right or wrong, so it takes no part.
"""

from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse

from mlm_clwe.corpus.corpus import Corpus, inflection
from mlm_clwe.embeddings import Embeddings
from mlm_clwe.parallel.grid import presence
from mlm_clwe.retrieval.csls import search_both, unit_tensor
from mlm_clwe.retrieval.topk import top_k
from mlm_clwe.run.confidence import is_extended
from mlm_clwe.run.usage import WORDS, Usage, associations, has_letters, surprise
from mlm_clwe.text.likeness import likeness

TESTED = 1000  # the most frequent words, whose translations are tested
ASSOCIATED = 1500  # the most frequent words, among which associations are compared
PARTNERS, PLACES = 3, 10  # a word's nearest neighbours must translate into its translation's
RUNNERS_UP = 4
RANK_RATIO = 1.5
SURE = 15**0.5  # a surprise that chance gives about once in 20,000 tries
# Of length and of the position features. A word's place tells as much of the two grammars.
_TRAIT_WEIGHTS = 1, 0.5, 1, 1
_ENDING = 2  # letters in which two forms of one word may differ
_BAND = 20  # words of about one frequency, among which the chance lexicon is shuffled


class Side(NamedTuple):
    """One language's frequent words, and their translations among those of the other."""

    words: list[str]
    vectors: torch.Tensor
    candidates: np.ndarray  # [words, 1 + RUNNERS_UP]
    counts: np.ndarray  # the word has letters, and neither it nor its translation is shared

    @property
    def lexicon(self) -> np.ndarray:
        return self.candidates[:, 0]

    @property
    def tested(self) -> np.ndarray:
        return np.flatnonzero(self.counts)[:TESTED]


def _sides(spaces: tuple[Embeddings, Embeddings], device: torch.device) -> list[Side]:
    words = [list(space.words[:WORDS]) for space in spaces]
    source, target = (unit_tensor(space.matrix[:WORDS], device) for space in spaces)
    found = [m.indices.cpu().numpy() for m in search_both(source, target, 1 + RUNNERS_UP)]
    shared = set(words[0]).intersection(words[1])
    own = [has_letters(each) & [word not in shared for word in each] for each in words]
    return [
        Side(words[n], vectors, found[n], own[n] & own[1 - n][found[n][:, 0]])
        for n, vectors in enumerate((source, target))
    ]


def _correlation(ours: np.ndarray, theirs: np.ndarray) -> float:
    """0 if either is constant."""
    ours, theirs = (values.ravel() - values.mean() for values in (ours, theirs))
    return float(ours @ theirs / (np.linalg.norm(ours) * np.linalg.norm(theirs) + 1e-6))


def _beyond_frequency(values: np.ndarray) -> np.ndarray:
    """Ranks, less what frequency explains: any lexicon tends to pair words of like frequency."""
    _, places, ties = np.unique(values, return_inverse=True, return_counts=True)
    ranks = (ties.cumsum() - ties / 2)[places]
    trend = np.vander(np.log(np.arange(len(values)) + 10), 3)
    return ranks - trend @ np.linalg.lstsq(trend, ranks, rcond=None)[0]


def _kept(sides: list[Side], traits: list[np.ndarray]) -> float:
    """The correlation of the words' trait with their translations', in both directions."""
    ranks = [_beyond_frequency(values) for values in traits]
    found = [
        _correlation(ours[side.tested], theirs[side.lexicon[side.tested]])
        for side, ours, theirs in zip(sides, ranks, ranks[::-1], strict=True)
    ]
    return float(np.mean(found))


def _associations(sides: list[Side], usages: tuple[Usage, Usage]) -> float:
    """The correlation of one text's associations with those of the other, translated into it.

    Translating into the language with fewer forms pools the forms of a word.
    """
    if not all(usage.is_running_text for usage in usages):
        return 0.0
    into = int(np.argmin(inflection([usage.corpus for usage in usages])))
    own, other = sides[into], sides[1 - into]
    common, rows = np.flatnonzero(own.counts[:ASSOCIATED]), np.flatnonzero(other.counts)
    cells = np.ones(len(rows), np.float32), (rows, other.lexicon[rows])
    lexicon = sparse.csr_array(cells, shape=(len(other.words), len(own.words)))
    translated = (usages[1 - into].sentences @ lexicon[:, common]).sign()
    return _correlation(associations(usages[into].sentences[:, common]), associations(translated))


def _lines(side: Side, ours: Corpus, theirs: Corpus) -> float:
    """The share of words that stand opposite their translations far more often than by chance."""
    words, answers = presence(ours)[:, side.tested], presence(theirs)[:, side.lexicon[side.tested]]
    expected = words.sum(axis=0) * answers.sum(axis=0) / ours.sentences
    return float(np.mean(surprise((words * answers).sum(axis=0), expected) > SURE))


def _neighbours(sides: list[Side]) -> float:
    """The share of nearest neighbours that translation keeps, less that of a shuffled lexicon."""
    nearest = [top_k(s.vectors, s.vectors, PLACES + 1).indices[:, 1:].cpu().numpy() for s in sides]
    shares = []
    for side, ours, theirs in zip(sides, nearest, nearest[::-1], strict=True):
        size, partners = len(side.words), ours[side.tested, :PARTNERS]
        order = np.argsort(np.arange(size) // _BAND + np.random.default_rng(0).random(size))
        kept, by_chance = (
            (each[partners][..., None] == theirs[each[side.tested], None]).any(axis=2)
            for each in (side.lexicon, side.lexicon[order])
        )
        counted = side.counts[partners]
        shares.append((kept[counted].sum() - by_chance[counted].sum()) / max(counted.sum(), 1))
    return float(np.mean(shares))


def _frequencies(side: Side) -> float:
    """The share of translations with about their word's frequency rank, less that of runners-up.

    Those share whatever the vectors know of frequency, but are not the translation.
    """
    ratios = (side.candidates[side.tested] + 10) / (side.tested[:, None] + 10)
    close = abs(np.log(ratios)) < np.log(RANK_RATIO)
    return close[:, 0].mean() - close[:, -RUNNERS_UP:].mean()


def _base_forms(own: Side, other: Side) -> float:
    """How often a translation is the form that its runners-up extend, and not just one of them."""

    def points(best: str, *rivals: str) -> float:
        stem = best[:-_ENDING]
        is_inflected = len(stem) > _ENDING and rivals[0].startswith(stem)
        is_inflected &= not rivals[0].startswith(best)
        return is_extended(best, rivals) - is_inflected / 2

    found = own.candidates[own.tested].tolist()
    return float(np.mean([points(*(other.words[row] for row in rows)) for rows in found]))


def _cognates(own: Side, other: Side) -> float:
    return float(np.mean([likeness(own.words[n], other.words[own.lexicon[n]]) for n in own.tested]))


def gather_evidence(
    spaces: tuple[Embeddings, Embeddings], usages: tuple[Usage, Usage] | None, device: torch.device
) -> dict[str, float]:
    """Each test's points, from 100 down; no test if next to no word can be tested.

    lengths       long words have long translations, beyond what frequency explains
    cognates      translations are spelt like their words, in Latin script
    neighbours    a word's nearest neighbours translate into its translation's
    base_forms    the translation is the form that its runners-up extend
    positions     with text: both stand as late, in sentences as long, and repeat as often
    traits        with text: the mean of lengths and positions
    associations  with text: translated word by word, the same words share sentences
    lines         with parallel lines: a word stands opposite its translation
    frequencies   without text: the translation is nearer in rank than the runners-up
    """
    sides = _sides(spaces, device)
    if min(side.counts[:ASSOCIATED].sum() for side in sides) <= PLACES:
        return {}
    tests = {
        "lengths": _kept(sides, [np.array(list(map(len, side.words))) for side in sides]),
        "cognates": (_cognates(*sides) + _cognates(*sides[::-1])) / 2,
        "neighbours": _neighbours(sides),
        "base_forms": _base_forms(*sides),
    }
    if usages:
        features = zip(*(usage.position_features for usage in usages), strict=True)
        kept = [_kept(sides, list(each)) for each in features]
        tests["positions"] = float(np.mean(kept))
        # Each trait fails for some pair of languages, but seldom all of them.
        tests["traits"] = float(np.average([tests["lengths"], *kept], weights=_TRAIT_WEIGHTS))
        tests["associations"] = _associations(sides, usages)
        ours, theirs = (usage.corpus.parallel for usage in usages)
        if ours and theirs:
            tests["lines"] = _lines(sides[0], ours, theirs)
    else:
        tests["frequencies"] = float(np.mean([_frequencies(side) for side in sides]))
    return {name: round(100 * points, 1) for name, points in tests.items()}
