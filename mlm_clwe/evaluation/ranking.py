"""Rank the candidates for each query of a dictionary, and mark the right ones."""

from dataclasses import dataclass

import numpy as np

from mlm_clwe.embeddings import Embeddings
from mlm_clwe.retrieval.settings import RetrievalSettings


@dataclass(frozen=True, eq=False)
class Ranking:
    """One row for each query. Every measure is an array with a value from 0 to 1 for each."""

    queries: np.ndarray
    """Rows of the source."""
    candidates: np.ndarray
    """Rows of the target, best first; -1 where there is none, as for a zero vector."""
    correct: np.ndarray
    answers: np.ndarray
    """How many translations of the query are among the target's words."""

    def hits(self, k: int = 1) -> np.ndarray:
        return self.correct[:, :k].sum(axis=1) > 0

    def reciprocal_ranks(self) -> np.ndarray:
        return self.correct.any(axis=1) / (self.correct.argmax(axis=1) + 1)

    def average_precisions(self) -> np.ndarray:
        precisions = self.correct.cumsum(axis=1) / np.arange(1, self.correct.shape[1] + 1)
        return (precisions * self.correct).sum(axis=1) / self.answers


def select_rows(embeddings: Embeddings, rows: np.ndarray) -> Embeddings:
    words = [embeddings.words[row] for row in rows.tolist()]
    return Embeddings(embeddings.language, words, embeddings.matrix[rows])


def rank(
    source: Embeddings,
    target: Embeddings,
    answers: dict[int, set[int]],
    depth: int,
    retrieval: RetrievalSettings,
    device: str = "auto",
) -> Ranking:
    from mlm_clwe.retrieval.rules import retrieve  # a word list is scored without torch

    queries = np.array(list(answers), dtype=np.int64)
    scores, indices = retrieve(queries, source, target, depth, retrieval, device)
    candidates = indices.masked_fill(scores.isneginf(), -1).cpu().numpy()
    correct = [
        [candidate in right for candidate in row]
        for row, right in zip(candidates.tolist(), answers.values(), strict=True)
    ]
    counts = np.array([len(right) for right in answers.values()])
    return Ranking(queries, candidates, np.array(correct, dtype=bool), counts)
