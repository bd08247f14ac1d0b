"""Scores for text vectors across languages: retrieval and classification."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mlm_clwe.embeddings import Embeddings
from mlm_clwe.errors import ClweError
from mlm_clwe.evaluation.ranking import rank
from mlm_clwe.evaluation.spaces import Vectors, open_pair
from mlm_clwe.evaluation.statistics import bootstrap_interval, percent
from mlm_clwe.retrieval.settings import RetrievalSettings
from mlm_clwe.sentences.embedding import embed

Labelled = tuple[Sequence[str], Sequence[str]]


def text_retrieval(
    source: Vectors,
    target: Vectors,
    source_texts: Sequence[str],
    target_texts: Sequence[str],
    method: str = "words",
    device: str = "auto",
) -> dict[str, Any]:
    """How often CSLS finds a sentence's or document's translation, which has the same position.

    A repeated text is one query and one candidate.
    """
    if len(source_texts) != len(target_texts):
        raise ClweError(
            f"parallel texts must be equally many, but there are {len(source_texts)} in the "
            f"source and {len(target_texts)} in the target"
        )
    pairs = [pair for pair in zip(source_texts, target_texts, strict=True) if all(pair)]
    if not pairs:
        raise ClweError("the parallel texts have no position with text on both sides")
    sides = []
    for space, texts in zip(open_pair(source, target), zip(*pairs, strict=True), strict=True):
        distinct = list(dict.fromkeys(texts))
        sides.append(Embeddings(space.language, distinct, embed(space, distinct, method=method)))

    scores: dict[str, Any] = {"texts": len(pairs)}
    for name, (own, other) in {"forward": (0, 1), "backward": (1, 0)}.items():
        answers: dict[int, set[int]] = {}
        for pair in pairs:
            query = sides[own].index[pair[own]]
            answers.setdefault(query, set()).add(sides[other].index[pair[other]])
        ranking = rank(sides[own], sides[other], answers, 10, RetrievalSettings(), device)
        scores[name] = {f"p_at_{k}": percent(ranking.hits(k)) for k in (1, 5, 10)}
        scores[name]["p_at_1_interval"] = bootstrap_interval(ranking.hits())
    return scores


def classification_transfer(
    source: Vectors, target: Vectors, train: Labelled, test: Labelled, method: str = "words"
) -> dict[str, Any]:
    """Fit logistic regression on (texts, labels) in the source language; test in the target."""
    from sklearn.linear_model import LogisticRegression

    left, right = open_pair(source, target)
    labels, counts = np.unique(train[1], return_counts=True)
    if len(labels) < 2:
        raise ClweError("the training texts need two or more different labels")
    if unknown := sorted(set(test[1]) - set(train[1])):
        raise ClweError(f"the test texts have labels that no training text has: {unknown[:5]}")
    # Unit vectors need a light penalty. Weights of 10 equal C=10, which scikit-learn is retiring.
    classifier = LogisticRegression(max_iter=1000)
    classifier.fit(embed(left, train[0], method=method), train[1], np.full(len(train[1]), 10.0))
    truth = np.array(test[1])
    hits = classifier.predict(embed(right, test[0], method=method)) == truth
    return {
        "accuracy": percent(hits),
        "accuracy_interval": bootstrap_interval(hits),
        "majority_accuracy": percent(truth == labels[counts.argmax()]),
        "texts": len(truth),
    }
