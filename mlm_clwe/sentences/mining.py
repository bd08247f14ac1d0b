"""Find the sentences of two collections that translate each other."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from scipy import stats

from mlm_clwe.errors import ClweError
from mlm_clwe.evaluation.spaces import Space, Vectors, open_pair
from mlm_clwe.retrieval.csls import search_both, unit_tensor
from mlm_clwe.sentences.embedding import embed
from mlm_clwe.sentences.word_fit import word_fit
from mlm_clwe.tensors import choose_device

CANDIDATES = 16  # of each text, by pooled vectors
FALSE_SHARE = 0.05  # expected; the true share scatters, and should stay under a tenth
_RETURNED = 0.5  # of the texts without a translation, the share that is chosen in return
# Fewer pairs than this must be surer, or unrelated files would too often give some.
_ENOUGH_PAIRS = 20
# Where the texts are too few to show the usual lead, it is taken to be seen this often.
_PRIOR_LEAD, _PRIOR_COUNT = 1.5, 10
_MARGIN_UNIT = 10  # usual leads


class MinedPair(NamedTuple):
    margin: float
    """The pair's lead over both texts' next candidates, where 0.1 is usual among wrong ones."""
    source_index: int
    target_index: int
    source: str
    target: str


def mine(
    source: Vectors,
    target: Vectors,
    source_texts: Sequence[str],
    target_texts: Sequence[str],
    min_margin: float | None = None,
    method: str = "words",
    device: str = "auto",
) -> list[MinedPair]:
    """The pairs of texts that choose each other, best first.

    Unless `min_margin` is given, the list ends where chance would explain too much of it, so
    poorer vectors give fewer pairs, not worse ones. Texts with the same words count once. A text
    with two translations has no lead, and is passed over.
    """
    processor, spaces = choose_device(device), open_pair(source, target)
    left, right = _distinct(spaces[0], source_texts), _distinct(spaces[1], target_texts)
    texts = list(left), list(right)
    pooled = (embed(*side, method=method) for side in zip(spaces, texts, strict=True))
    pairs = _candidates(*(unit_tensor(vectors, processor) for vectors in pooled))
    if not len(pairs):
        return []
    scores = word_fit(spaces, texts, pairs, processor)
    (forth, forth_chance), (back, back_chance) = (_leads(pairs[:, at], scores) for at in (0, 1))

    chance = np.r_[forth_chance, back_chance, [_PRIOR_LEAD] * _PRIOR_COUNT]
    leads = (forth + back) / chance.mean()  # NaN unless the texts choose each other
    best = np.argsort(-leads)[: np.isfinite(leads).sum()]
    if min_margin is None:
        best = best[: _count_true(leads[best], min(map(len, texts)), len(chance))]
    else:
        best = best[leads[best] >= _MARGIN_UNIT * min_margin]
    places = ((left[texts[0][row]], right[texts[1][column]]) for row, column in pairs[best])
    return [
        MinedPair(round(float(lead) / _MARGIN_UNIT, 4), i, j, source_texts[i], target_texts[j])
        for lead, (i, j) in zip(leads[best], places, strict=True)
    ]


def _distinct(space: Space, texts: Sequence[str]) -> dict[str, int]:
    """The first place of each text. A repeat would be its own rival, and so hide its lead."""
    first: dict[str, int] = {}
    for position, text in enumerate(texts):
        if words := space.policy.tokenise(text):
            first.setdefault(" ".join(word for word in words if word[0].isalnum()), position)
    if not first:
        raise ClweError(f"{space.language}: there is no text to mine")
    return {texts[position]: position for position in first.values()}


def _candidates(left: torch.Tensor, right: torch.Tensor) -> np.ndarray:
    """Rows of (source text, target text), one of which is near the other by CSLS."""
    sides = []
    for found in search_both(left, right, CANDIDATES):
        rows, ranks = found.scores.isfinite().nonzero().T  # a zero vector has no candidate
        sides.append(torch.stack([rows, found.indices[rows, ranks]], 1).cpu().numpy())
    return np.unique(np.r_[sides[0], sides[1][:, ::-1]], axis=0)


def _leads(owners: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lead of each text's best pair over its next, NaN for other pairs; and leads by chance.

    A text has one translation at most, so its second and third candidates are wrong. Where scores
    have an exponential tail, twice the gap between those is distributed as the lead of a wrong
    first candidate (Rényi, 1953).
    """
    order = np.lexsort((-scores, owners))
    _, starts, counts = np.unique(owners[order], return_index=True, return_counts=True)
    first, second, third = (order[starts + np.minimum(rank, counts - 1)] for rank in range(3))
    leads = np.full(len(scores), np.nan)
    leads[first] = scores[first] - scores[second]
    return leads, 2 * (scores[second] - scores[third])[counts > 2]


def _count_true(leads: np.ndarray, texts: int, samples: int) -> int:
    """How many of the falling `leads` to keep, by Benjamini and Hochberg's rule.

    A false pair's lead is the sum of two exponentials over the mean of `samples` more.
    """
    kept = np.arange(1, len(leads) + 1)
    expected_false = (texts - kept + 1) * _RETURNED * stats.f.sf(leads / 2, 4, 2 * samples)
    allowed = FALSE_SHARE * kept * np.minimum(kept / _ENOUGH_PAIRS, 1)
    return int(kept[expected_false <= allowed].max(initial=0))
