"""Similar spelling as a bonus on a tile of scores."""

from collections.abc import Sequence

import torch
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist
from torch import Tensor

from mlm_clwe.retrieval.topk import Adjust


def spelling_similarity(source: Sequence[str], target: Sequence[str]) -> Tensor:
    """For every two words, 1 minus their edit distance as a share of the longer word."""
    scorer = Levenshtein.normalized_similarity
    return torch.from_numpy(cdist(source, target, scorer=scorer, workers=torch.get_num_threads()))


def spelling_bonus(source: Sequence[str], target: Sequence[str], weight: float) -> Adjust:
    def adjust(scores: Tensor, rows: slice, columns: slice) -> None:
        scores.add_(spelling_similarity(source[rows], target[columns]).to(scores), alpha=weight)

    return adjust
