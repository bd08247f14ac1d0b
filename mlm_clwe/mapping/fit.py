"""Run a recipe on the vectors of two languages or more."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from mlm_clwe.core.embeddings import Embeddings
from mlm_clwe.core.errors import ClweError
from mlm_clwe.evaluation.diagnostics import alignment_score
from mlm_clwe.mapping.alignment import LanguageMap
from mlm_clwe.mapping.induction import induce
from mlm_clwe.mapping.normalise import normalise
from mlm_clwe.mapping.recipe import Recipe, name_of
from mlm_clwe.mapping.seeds.problem import Problem
from mlm_clwe.mapping.self_learning import self_learn
from mlm_clwe.mapping.solvers.orthogonal import nearest_orthogonal, procrustes
from mlm_clwe.mapping.steps import Step

logger = logging.getLogger(__name__)

LEAST_PAIRS = 3
_JOINT_WORDS = 4000
_GENERALISED_ROUNDS = 5


def _attempt(problem: Problem, recipe: Recipe) -> tuple[Tensor, dict[str, Any]]:
    """Seed and self-learn once. A dictionary takes the place of the recipe's seed."""
    name = name_of(recipe.seed) if problem.pairs is None else "dictionary"
    pairs = recipe.seed(problem) if problem.pairs is None else problem.pairs
    if len(pairs) < LEAST_PAIRS:
        raise ClweError(
            f"the seed '{name}' gave {len(pairs)} usable pairs and at least {LEAST_PAIRS} are "
            "needed; give more pairs with --dictionary, or try another recipe"
        )
    record: dict[str, Any] = {"seed": name, "seed_pairs": len(pairs)}
    if recipe.reseed:
        pairs = recipe.reseed(replace(problem, pairs=pairs))
    spaces = problem.source, problem.target
    if recipe.self_learning:
        pairs = self_learn(*spaces, pairs, recipe.self_learning, recipe.loop_solver).pairs
    score = alignment_score(*recipe.loop_solver(*spaces, pairs).apply(*spaces))
    return pairs, record | {"final_pairs": len(pairs), "score": round(score, 4)}


def _find_pairs(problem: Problem, recipe: Recipe, label: str) -> tuple[Tensor, dict[str, Any]]:
    attempts = []
    for _ in range(recipe.restarts if problem.pairs is None else 1):
        try:
            attempts.append(_attempt(problem, recipe))
        except ClweError as error:
            raise ClweError(f"{label}: {error}") from None
        message = (
            "%(seed_pairs)d pairs from %(seed)s, %(final_pairs)d in the end; score %(score).3f"
        )
        logger.info(f"{label}: {message}", attempts[-1][1])
    pairs, record = max(attempts, key=lambda attempt: attempt[1]["score"])
    return pairs, record | {"restart_scores": [each["score"] for _, each in attempts]}


def _two_languages(spaces: Sequence[Tensor], pairs: Tensor, recipe: Recipe) -> list[list[Step]]:
    """The first language is the papers' source; a mere rotation is handed to the second."""
    fit = recipe.solver(*spaces, pairs)
    if not fit.target and [step.operation for step in fit.source] == ["rotate"]:
        return [[], [Step("rotate", fit.source[0].weights[0].T)]]
    return [fit.source, fit.target]


def _onto_hub(hub: Tensor, space: Tensor, pairs: Tensor, recipe: Recipe) -> list[Step]:
    fit = recipe.solver(space, hub, pairs.flip(1))
    if fit.target:
        logger.warning("%s would move the hub, so Procrustes is used", name_of(recipe.solver))
        fit = procrustes(space, hub, pairs.flip(1))
    return fit.source


def _rotate_jointly(
    spaces: Sequence[Tensor], pairs: Sequence[Tensor], rounds: int
) -> list[list[Step]]:
    """Fit each language to all those placed before it (Heyman et al., 2019).

    In each further round every language is refitted to all the others, which is generalised
    Procrustes analysis (Kementchedjhieva et al., 2018). The hub keeps the recipe's own pairs.
    """
    with_hub = {(0, n): found for n, found in enumerate(pairs, 1)}
    with_hub |= {(n, 0): found.flip(1) for n, found in enumerate(pairs, 1)}
    turns = [torch.eye(spaces[0].shape[1], device=spaces[0].device) for _ in spaces]

    def refit(own: int, others: Sequence[int]) -> None:
        cross = torch.zeros_like(turns[own])
        for other in others:
            found = with_hub.get((own, other))
            if found is None:
                left, right = (spaces[n][:_JOINT_WORDS] @ turns[n] for n in (own, other))
                found = induce(left, right).pairs
            cross += spaces[own][found[:, 0]].T @ spaces[other][found[:, 1]] @ turns[other]
        turns[own] = nearest_orthogonal(cross)

    everyone = range(len(spaces))
    for own in everyone[1:]:
        refit(own, [0])
        refit(own, everyone[:own])
    for own in list(everyone) * rounds:
        refit(own, [other for other in everyone if other != own])
    return [[], *([Step("rotate", turn @ turns[0].T)] for turn in turns[1:])]


def _solve(spaces: Sequence[Tensor], pairs: Sequence[Tensor], recipe: Recipe) -> list[list[Step]]:
    if len(spaces) == 2:
        return _two_languages(spaces, pairs[0], recipe)
    if recipe.languages != "hub":
        rounds = _GENERALISED_ROUNDS if recipe.languages == "generalised" else 0
        return _rotate_jointly(spaces, pairs, rounds)
    others = zip(spaces[1:], pairs, strict=True)
    return [[], *(_onto_hub(spaces[0], space, found, recipe) for space, found in others)]


def _prepare(
    vectors: Embeddings, recipe: Recipe, width: int, device: torch.device
) -> tuple[Tensor, list[Step]]:
    rows, steps = normalise(torch.tensor(vectors.matrix, device=device), recipe.normalise)
    if (usable := int(rows.any(1).sum())) < LEAST_PAIRS:
        raise ClweError(
            f"{vectors.language}: {usable} words have a usable vector, "
            f"and at least {LEAST_PAIRS} are needed"
        )
    if vectors.dimensions < width:  # zeros change no distance, and make every map square
        steps.append(Step("linear", torch.eye(vectors.dimensions, width)))
        rows = steps[-1](rows)
    return rows, steps


def fit_recipe(
    languages: Sequence[Embeddings],
    recipe: Recipe,
    dictionaries: Mapping[str, np.ndarray],
    device: torch.device,
) -> tuple[list[LanguageMap], dict[str, Any]]:
    """Each language's map, and a record of how its pairs were found.

    `dictionaries` holds (hub row, own row) pairs for any of the languages after the first.
    """
    hub, widths = languages[0], {each.language: each.dimensions for each in languages}
    if name_of(recipe.seed) == "shared" and len(set(widths.values())) > 1:
        sizes = " and ".join(f"{language} has {size}" for language, size in widths.items())
        raise ClweError(f"the seed 'shared' needs vectors in one space, but {sizes} dimensions")
    prepared = [_prepare(each, recipe, max(widths.values()), device) for each in languages]
    spaces, pairs, records = [rows for rows, _ in prepared], [], {}
    try:
        for each, space in zip(languages[1:], spaces[1:], strict=True):
            known = dictionaries.get(each.language)
            seed = None if known is None else torch.tensor(known, device=device)
            problem = Problem(spaces[0], space, hub.words, each.words, seed)
            label = f"{hub.language}-{each.language}"
            found, records[each.language] = _find_pairs(problem, recipe, label)
            pairs.append(found)
        solved = _solve(spaces, pairs, recipe)
    except torch.linalg.LinAlgError:
        raise ClweError("the map diverged; normalise the vectors, or lower the rate") from None
    parts = zip(languages, prepared, solved, strict=True)
    return [LanguageMap.fitted_on(each, first + last) for each, (_, first), last in parts], records
