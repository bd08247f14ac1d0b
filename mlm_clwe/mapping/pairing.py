"""Find the word pairs of two languages as a recipe says: seed, self-learn, and restart."""

import logging
from dataclasses import replace
from typing import Any, NamedTuple

from torch import Tensor

from mlm_clwe.errors import ClweError
from mlm_clwe.mapping.recipe import Recipe, name_of
from mlm_clwe.mapping.seeds.problem import Problem
from mlm_clwe.mapping.self_learning import self_learn
from mlm_clwe.retrieval.alignment_score import alignment_score

logger = logging.getLogger(__name__)

LEAST_PAIRS = 3
_TRIAL_WORDS = 2000  # restarts are compared on this many words, and only the best goes on
_PROGRESS = "%(seed_pairs)d pairs from %(seed)s, %(final_pairs)d in the end; score %(score).3f"


class Pairing(NamedTuple):
    pairs: Tensor
    record: dict[str, Any]  # how they were found, for the run's summary


def _learn(source: Tensor, target: Tensor, start: Pairing, recipe: Recipe) -> Pairing:
    pairs = start.pairs
    if recipe.self_learning:
        pairs = self_learn(source, target, pairs, recipe.self_learning, recipe.loop_solver).pairs
    score = alignment_score(*recipe.loop_solver(source, target, pairs).apply(source, target))
    return Pairing(pairs, start.record | {"final_pairs": len(pairs), "score": round(score, 4)})


def _seed(problem: Problem, recipe: Recipe, label: str) -> Pairing:
    """A dictionary takes the place of the recipe's seed."""
    name = name_of(recipe.seed) if problem.pairs is None else "dictionary"
    pairs = recipe.seed(problem) if problem.pairs is None else problem.pairs
    if len(pairs) < LEAST_PAIRS:
        raise ClweError(
            f"{label}: the seed '{name}' gave {len(pairs)} usable pairs and at least {LEAST_PAIRS} "
            "are needed; give more pairs with --dictionary, or try another recipe"
        )
    record = {"seed": name, "seed_pairs": len(pairs)}
    return Pairing(recipe.reseed(replace(problem, pairs=pairs)) if recipe.reseed else pairs, record)


def find_pairs(problem: Problem, recipe: Recipe, label: str) -> Pairing:
    """The best of the recipe's restarts, by a score that needs no dictionary."""
    spaces, loop, trial = (problem.source, problem.target), recipe.self_learning, recipe
    restarts = recipe.restarts if problem.pairs is None else 1
    if loop and restarts > 1 and loop.words > _TRIAL_WORDS:
        trial = replace(recipe, self_learning=replace(loop, words=_TRIAL_WORDS))
    attempts = []
    for _ in range(restarts):
        attempts.append(_learn(*spaces, _seed(problem, recipe, label), trial))
        logger.info(f"{label}: {_PROGRESS}", attempts[-1].record)
    scores = [attempt.record["score"] for attempt in attempts]
    best = attempts[scores.index(max(scores))]
    pairs, record = best if trial is recipe else _learn(*spaces, best, recipe)
    return Pairing(pairs, record | {"restart_scores": scores})


def resume_learning(source: Tensor, target: Tensor, found: Pairing, recipe: Recipe) -> Pairing:
    """Repeat the last stage of self-learning, on vectors that were normalised anew."""
    if loop := recipe.self_learning:
        last_stage = replace(loop, first_words=loop.words, first_axes=0, keep=1.0)
        recipe = replace(recipe, self_learning=last_stage)
    return _learn(source, target, found, recipe)
