"""The one loop that turns a few word pairs into many: fit, match, and fit again."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor
from tqdm import tqdm

from mlm_clwe.mapping.induction import Induced, induce
from mlm_clwe.mapping.settings import SelfLearningSettings
from mlm_clwe.mapping.solvers.orthogonal import procrustes, rotation
from mlm_clwe.mapping.steps import Solver
from mlm_clwe.retrieval.topk import Adjust


def _stages(settings: SelfLearningSettings, available: int) -> Iterator[tuple[int, float]]:
    """(words, keep): the many noisy rounds run on few words, and few rounds on many words."""
    last = min(settings.words, available)
    words, keep = min(settings.first_words, last), settings.keep
    while keep < 1:
        yield words, keep
        keep *= 2
    while words < last:
        yield words, 1.0
        words = last if 3 * words > last else 2 * words
    yield last, 1.0


def self_learn(
    source: Tensor,
    target: Tensor,
    pairs: Tensor,
    settings: SelfLearningSettings,
    solver: Solver = procrustes,
    bonus: Adjust | None = None,
) -> Induced:
    """Improve `pairs` (int64 [n, 2]) until the two spaces fit no better (Artetxe et al., 2018).

    Rows are in frequency order. `solver` says how pairs make the two sides comparable, and
    `bonus` adds other evidence, such as spelling, to each tile of cosines.
    """
    stages = list(_stages(settings, max(len(source), len(target))))
    progress = tqdm(stages, "Self-learning", unit="stage", leave=False, disable=None)
    for words, keep in progress:
        best, stalled = -torch.inf, 0
        for _ in range(settings.rounds):
            found = induce(
                *solver(source, target, pairs).apply(source[:words], target[:words]),
                settings.matching,
                neighbours=settings.neighbours,
                keep=keep,
                bonus=bonus,
            )
            pairs, stalled = found.pairs, stalled + 1
            progress.set_postfix(words=words, cosine=f"{found.quality:.4f}")
            if found.quality > best + settings.tolerance:
                best, stalled = found.quality, 0
            if stalled >= (settings.dropout_patience if keep < 1 else settings.patience):
                break
    return found


def refine_spaces(
    spaces: Sequence[Tensor],
    settings: SelfLearningSettings,
    seeds: Sequence[Tensor] | None = None,
) -> list[Tensor]:
    """Rotate spaces that are roughly shared already onto the first, which stays as it is.

    `seeds` has (hub row, own row) pairs for each space after the first. Without them the loop
    starts from the mutual neighbours of the spaces as they stand.
    """
    hub, refined = spaces[0], [spaces[0]]
    first = settings.first_words
    for number, space in enumerate(spaces[1:]):
        seed = induce(hub[:first], space[:first]).pairs if seeds is None else seeds[number]
        pairs = self_learn(hub, space, seed, settings).pairs
        refined.append(space @ rotation(hub, space, pairs).T)
    return refined
