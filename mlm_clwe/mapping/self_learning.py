"""The one loop that turns a few word pairs into many: fit, match, and fit again."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor
from tqdm import tqdm

from mlm_clwe.mapping.growth import sizes
from mlm_clwe.mapping.induction import Induced, induce
from mlm_clwe.mapping.normalise import on_axes
from mlm_clwe.mapping.settings import SelfLearningSettings
from mlm_clwe.mapping.solvers.orthogonal import procrustes, rotation
from mlm_clwe.mapping.steps import Solver


def _stages(
    settings: SelfLearningSettings, available: int, dimensions: int
) -> Iterator[tuple[int, int, float]]:
    """(words, axes, keep): the many noisy rounds are small, and the large rounds few."""
    last, keep = min(settings.words, available), settings.keep
    for words, axes in sizes(settings.first_words, last, settings.first_axes, dimensions):
        while keep < 1:
            yield words, axes, keep
            keep *= 2
        yield words, axes, 1.0


def self_learn(
    source: Tensor,
    target: Tensor,
    pairs: Tensor,
    settings: SelfLearningSettings,
    solver: Solver = procrustes,
) -> Induced:
    """Improve `pairs` (int64 [n, 2]) until the two spaces fit no better (Artetxe et al., 2018).

    Rows are in frequency order. `solver` says how pairs make the two sides comparable.
    """
    stages = list(_stages(settings, max(len(source), len(target)), source.shape[1]))
    progress = tqdm(stages, "Self-learning", unit="stage", leave=False, disable=None)
    for words, axes, keep in progress:
        x, z = on_axes(source, axes), on_axes(target, axes)
        best, stalled = -torch.inf, 0
        for _ in range(settings.rounds):
            found = induce(
                *solver(x, z, pairs).apply(x[:words], z[:words]),
                settings.matching,
                neighbours=settings.neighbours,
                keep=keep,
            )
            pairs, stalled = found.pairs, stalled + 1
            progress.set_postfix(words=words, cosine=f"{found.quality:.4f}")
            if found.quality > best + settings.tolerance:
                best, stalled = found.quality, 0
            if stalled >= (settings.dropout_patience if keep < 1 else settings.patience):
                break
    return found


def refine_spaces(spaces: Sequence[Tensor], settings: SelfLearningSettings) -> list[Tensor]:
    """Rotate spaces that are roughly shared already onto the first, which stays as it is."""
    hub, refined, first = spaces[0], [spaces[0]], settings.first_words
    for space in spaces[1:]:
        pairs = self_learn(hub, space, induce(hub[:first], space[:first]).pairs, settings).pairs
        refined.append(space @ rotation(hub, space, pairs).T)
    return refined
