"""Find the sentences of two collections that translate each other."""

from collections.abc import Sequence
from typing import NamedTuple

import torch

from mlm_clwe.errors import ClweError
from mlm_clwe.evaluation.spaces import Space, Vectors, open_pair
from mlm_clwe.retrieval.csls import search_both, unit_tensor
from mlm_clwe.sentences.embedding import embed
from mlm_clwe.tensors import choose_device

MIN_MARGIN = 0.2


class MinedPair(NamedTuple):
    margin: float
    """How far the pair's cosine stands above both sentences' other neighbours (CSLS)."""
    source_index: int
    target_index: int
    source: str
    target: str


def mine(
    source: Vectors,
    target: Vectors,
    source_texts: Sequence[str],
    target_texts: Sequence[str],
    min_margin: float = MIN_MARGIN,
    method: str = "words",
    device: str = "auto",
) -> list[MinedPair]:
    """The pairs that choose each other by margin (Artetxe and Schwenk, 2019), best first."""
    processor = choose_device(device)
    spaces = open_pair(source, target)
    (left, source_at), (right, target_at) = (
        _distinct_vectors(space, texts, method, processor)
        for space, texts in zip(spaces, (source_texts, target_texts), strict=True)
    )
    forward, backward = search_both(left, right)
    choices, returns = forward.indices[:, 0].tolist(), backward.indices[:, 0].tolist()
    pairs = []
    for row, (column, margin) in enumerate(
        zip(choices, forward.scores[:, 0].tolist(), strict=True)
    ):
        if returns[column] == row and margin >= min_margin and margin > -torch.inf:
            i, j = source_at[row], target_at[column]
            pairs.append(MinedPair(round(margin, 4), i, j, source_texts[i], target_texts[j]))
    return sorted(pairs, key=lambda pair: -pair.margin)


def _distinct_vectors(
    space: Space, texts: Sequence[str], method: str, device: torch.device
) -> tuple[torch.Tensor, list[int]]:
    """A repeated text would crowd its own neighbourhood, so only its first place is kept."""
    first: dict[str, int] = {}
    for position, text in enumerate(texts):
        if text.strip():
            first.setdefault(space.policy.normalise(text), position)
    if not first:
        raise ClweError(f"{space.language}: there is no text to mine")
    return unit_tensor(embed(space, first, method=method), device), list(first.values())
