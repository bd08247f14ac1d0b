"""Signs that a lexicon is right, other than the cosines that training and mapping push up.

Even a failed run has close mutual neighbours, so cosines only choose the lexicon here. It is then
asked to predict how the other language uses its words.
"""

from typing import NamedTuple

import numpy as np
import torch

from mlm_clwe.embeddings import Embeddings
from mlm_clwe.retrieval.csls import search_both, unit_tensor
from mlm_clwe.run.usage import TESTED, WORDS, Usage

RUNNERS_UP = 4
RANK_RATIO = 1.5
_BAND = 20  # words of about one frequency, among which the chance lexicon is shuffled


class Evidence(NamedTuple):
    """Each test gives points above chance, from 100 down, as the mean of both directions."""

    words: int  # that took part, in the language that has fewer
    strong_associations: int  # likewise
    associations: float
    frequencies: float
    lengths: float
    habits: float | None  # of the position features; None without text


def _associations(own: Usage, other: Usage, lexicon: np.ndarray) -> float:
    """The share of associations that translation keeps, less that of a shuffled lexicon."""
    order = np.arange(len(lexicon)) // _BAND + np.random.default_rng(0).random(len(lexicon))
    kept, by_chance = (
        np.isin(each[own.strong] @ [WORDS, 1], other.significant @ [WORDS, 1]).sum()
        for each in (lexicon, lexicon[np.argsort(order)])
    )
    return (kept - by_chance) / max(len(own.strong), 1)


def _frequencies(candidates: np.ndarray) -> float:
    """The share of translations with about their word's frequency rank, less that of runners-up.

    Those share whatever the vectors know of frequency, but are not the translation.
    """
    ranks = np.arange(len(candidates))[:TESTED, None]
    close = abs(np.log((candidates[:TESTED] + 10) / (ranks + 10))) < np.log(RANK_RATIO)
    return close[:, 0].mean() - close[:, -RUNNERS_UP:].mean()


def _correlation(ours: np.ndarray, theirs: np.ndarray, lexicon: np.ndarray) -> float:
    """Of a trait of the tested words with that of their translations; 0 if it is constant."""
    ours, theirs = (values - values.mean() for values in (ours[:TESTED], theirs[lexicon[:TESTED]]))
    return ours @ theirs / (np.linalg.norm(ours) * np.linalg.norm(theirs) + 1e-6)


def _tests(own: Usage, other: Usage, candidates: np.ndarray) -> list[float]:
    lexicon = candidates[:, 0]
    traits = zip(
        [own.lengths, *own.position_features],
        [other.lengths, *other.position_features],
        strict=True,
    )
    correlations = [_correlation(ours, theirs, lexicon) for ours, theirs in traits]
    return [_associations(own, other, lexicon), _frequencies(candidates), *correlations]


def gather_evidence(
    spaces: tuple[Embeddings, Embeddings], usages: tuple[Usage, Usage], device: torch.device
) -> Evidence:
    source, target = (unit_tensor(space.matrix[:WORDS], device) for space in spaces)
    forth, back = (m.indices.cpu().numpy() for m in search_both(source, target, 1 + RUNNERS_UP))
    ours, theirs = usages
    points = 100 * np.mean([_tests(ours, theirs, forth), _tests(theirs, ours, back)], axis=0)
    associations, frequencies, lengths = points[:3].round(1).tolist()
    return Evidence(
        words=min(len(source), len(target)),
        strong_associations=min(len(ours.strong), len(theirs.strong)),
        associations=associations,
        frequencies=frequencies,
        lengths=lengths,
        habits=round(float(points[3:].mean()), 1) if ours.position_features else None,
    )
