"""Pairs that a classifier picks among each word's nearest candidates."""

import numpy as np
import torch
from rapidfuzz.distance import LCSseq, Levenshtein, Prefix
from rapidfuzz.process import cpdist
from torch import Tensor
from torch.nn.functional import normalize

from mlm_clwe.errors import ClweError
from mlm_clwe.mapping.descent import counted
from mlm_clwe.mapping.seeds.problem import Problem
from mlm_clwe.mapping.solvers.orthogonal import rotation
from mlm_clwe.retrieval.csls import search_both
from mlm_clwe.settings import Count


def _features(problem: Problem, pairs: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Of candidate pairs: closeness in the shared space, in spelling and in frequency."""
    words = problem.source_words, problem.target_words
    spelt = [[own[row] for row in rows] for own, rows in zip(words, pairs.T, strict=True)]
    likeness = [
        cpdist(*spelt, scorer=m.normalized_similarity) for m in (Levenshtein, LCSseq, Prefix)
    ]
    ranks = np.log(pairs + 10)
    return np.c_[scores.ravel(), (scores - scores[:, :1]).ravel(), *likeness, abs(np.diff(ranks))]


def classifier(
    problem: Problem,
    *,
    words: Count = 10_000,
    candidates: Count = 5,
    rounds: Count = 6,
    new_pairs: Count = 500,
) -> Tensor:
    """Grow the pairs so far by those that a classifier of translations is surest of.

    It learns to tell the first pairs from their words' other candidates, by several signals (Irvine
    and Callison-Burch, 2017), and the map is fitted anew after each round (Karan et al., 2020).
    """
    from sklearn.linear_model import LogisticRegression  # slow to import, and seldom needed
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    if (pairs := problem.pairs) is None:
        raise ClweError("the classifier learns from pairs; give it as the `reseed` of another seed")
    source, target = (normalize(rows[:words]) for rows in (problem.source, problem.target))
    known = pairs.cpu().numpy()
    for number in counted(rounds, "Reranking"):
        mapped = source @ rotation(problem.source, problem.target, pairs)
        found = search_both(mapped, target, candidates)[0]
        scores, columns = found.scores.clamp(min=-2).cpu().numpy(), found.indices.cpu().numpy()
        listed = np.c_[np.arange(len(columns)).repeat(columns.shape[1]), columns.ravel()]
        keys = [len(problem.target), 1]
        is_right = np.isin(listed @ keys, known @ keys)
        is_taught = np.isin(listed[:, 0], listed[is_right, 0])
        if len(np.unique(is_right[is_taught])) < 2:
            break
        features = _features(problem, listed, scores)
        model = make_pipeline(StandardScaler(), LogisticRegression())
        odds = model.fit(features[is_taught], is_right[is_taught]).decision_function(features)
        best = listed[np.argsort(-odds)]
        best = best[~np.isin(best[:, 0], known[:, 0])]
        for side in 0, 1:  # each word keeps only its likeliest pair
            best = best[np.sort(np.unique(best[:, side], return_index=True)[1])]
        pairs = torch.from_numpy(np.r_[known, best[: (number + 1) * new_pairs]]).to(pairs)
    return pairs
