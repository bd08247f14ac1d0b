"""Seeds that need no search: a dictionary, spelling, or a space that is shared already."""

from collections.abc import Callable

import torch
from torch import Tensor

from mlm_clwe.mapping.seeds.problem import Problem
from mlm_clwe.retrieval.spelling import spelling_similarity
from mlm_clwe.settings import Count, Positive

_SHORTEST_COGNATE = 4


def dictionary(problem: Problem) -> Tensor:
    assert problem.pairs is not None, "the recipe checks that there is a dictionary"
    return problem.pairs


def shared(problem: Problem, *, words: Count = 4000) -> Tensor:
    """Mutual neighbours of the vectors as they stand, such as those of a joint model."""
    return problem.pairs_under(problem.start(), words)


def _same_strings(problem: Problem, wanted: Callable[[str], bool]) -> Tensor:
    rows = {word: row for row, word in enumerate(problem.target_words) if wanted(word)}
    pairs = [(row, rows[word]) for row, word in enumerate(problem.source_words) if word in rows]
    return torch.tensor(pairs, dtype=torch.long, device=problem.source.device).reshape(-1, 2)


def identical(problem: Problem) -> Tensor:
    return _same_strings(problem, bool)


def numerals(problem: Problem) -> Tensor:
    return _same_strings(problem, str.isdecimal)


def cognates(problem: Problem, *, words: Count = 10_000, similarity: Positive = 0.7) -> Tensor:
    """Long words that are each other's nearest in spelling, and at least this similar."""
    source, target = problem.source_words[:words], problem.target_words[:words]
    similarities = spelling_similarity(source, target)
    best, columns = similarities.max(1)
    rows = torch.arange(len(source))
    long = torch.tensor([len(word) >= _SHORTEST_COGNATE for word in source])
    kept = long & (best >= similarity) & (similarities.argmax(0)[columns] == rows)
    return torch.stack([rows, columns], 1)[kept].to(problem.source.device)
