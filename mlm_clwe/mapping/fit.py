"""Run a recipe on the vectors of two languages or more."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from mlm_clwe.embeddings import Embeddings
from mlm_clwe.errors import ClweError
from mlm_clwe.mapping.alignment import LanguageMap
from mlm_clwe.mapping.joining import join
from mlm_clwe.mapping.normalise import normalise
from mlm_clwe.mapping.pairing import LEAST_PAIRS, find_pairs, resume_learning
from mlm_clwe.mapping.recipe import Recipe, name_of
from mlm_clwe.mapping.seeds.problem import Problem
from mlm_clwe.mapping.steps import Step


def _prepare(
    languages: Sequence[Embeddings], normalisers: Sequence[str], device: torch.device
) -> tuple[list[Tensor], list[list[Step]]]:
    """Each language's normalised vectors, all of one width, and the steps that made them."""
    spaces, all_steps, width = [], [], max(each.dimensions for each in languages)
    for each in languages:
        rows, steps = normalise(torch.tensor(each.matrix, device=device), normalisers)
        if (usable := int(rows.any(1).sum())) < LEAST_PAIRS:
            raise ClweError(
                f"{each.language}: {usable} words have a usable vector, "
                f"and at least {LEAST_PAIRS} are needed"
            )
        if each.dimensions < width:  # zeros change no distance, and make every map square
            steps.append(Step("linear", torch.eye(each.dimensions, width)))
            rows = steps[-1](rows)
        spaces.append(rows)
        all_steps.append(steps)
    return spaces, all_steps


def fit_recipe(
    languages: Sequence[Embeddings],
    recipe: Recipe,
    dictionaries: Mapping[str, np.ndarray],
    device: torch.device,
) -> tuple[list[LanguageMap], dict[str, Any]]:
    """Each language's map, and a record of how its pairs were found.

    `dictionaries` holds (hub row, own row) pairs for any of the languages after the first.
    """
    if recipe.vectors.model == "counts":
        # Fit on the words that are also contexts: rare words would spoil the mean and the limits.
        size = languages[0].dimensions
        languages = [each.head(size) for each in languages]
        dictionaries = {name: pairs[(pairs < size).all(1)] for name, pairs in dictionaries.items()}
    hub, *others = languages
    if name_of(recipe.seed) == "shared" and any(o.dimensions != hub.dimensions for o in others):
        sizes = " and ".join(f"{each.language} has {each.dimensions}" for each in languages)
        raise ClweError(f"the seed 'shared' needs vectors in one space, but {sizes} dimensions")
    spaces, first_steps = _prepare(languages, recipe.normalise, device)
    found = []
    try:
        for each, space in zip(others, spaces[1:], strict=True):
            known = dictionaries.get(each.language)
            seed = None if known is None else torch.tensor(known, device=device)
            problem = Problem(spaces[0], space, hub.words, each.words, seed)
            found.append(find_pairs(problem, recipe, f"{hub.language}-{each.language}"))
        if recipe.renormalise:
            spaces, first_steps = _prepare(languages, recipe.renormalise, device)
            so_far = zip(spaces[1:], found, strict=True)
            found = [resume_learning(spaces[0], space, start, recipe) for space, start in so_far]
        last_steps = join(spaces, [pairs for pairs, _ in found], recipe)
    except torch.linalg.LinAlgError:
        raise ClweError("the map diverged; normalise the vectors, or lower the rate") from None
    parts = zip(languages, first_steps, last_steps, strict=True)
    maps = [LanguageMap.fitted_on(each, first + last) for each, first, last in parts]
    return maps, {each.language: record for each, (_, record) in zip(others, found, strict=True)}
