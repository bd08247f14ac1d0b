"""Look-ups between two languages of which neither is the run's first.

A run stores CSLS neighbourhoods only for pairs with its first language, since those of all pairs
would cost the square of the number of languages. For another pair, the stored ones pick a
shortlist, and the true ones are measured for the words on it.
"""

import numpy as np

from mlm_clwe.embeddings import unit_rows
from mlm_clwe.retrieval.scaling import NEIGHBOURS
from mlm_clwe.run.lookup import (
    BLOCK_SCORES,
    Candidates,
    Neighbourhoods,
    cheapest,
    negative_cosines,
    reverse_choices,
    search,
)

SPARE_CANDIDATES = 50
REVERSE_CANDIDATES = 3  # the nearest source words, among which a target word's two best are sought


def _nearest(
    vectors: np.ndarray, others: np.ndarray, lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The rows of each vector's nearest `others`, best first, and their cosines."""
    found = []
    for block in np.array_split(vectors, len(vectors) * len(others) // BLOCK_SCORES + 1):
        found.append(cheapest(negative_cosines(unit_rows(block), others, lengths), NEIGHBOURS))
    rows, costs = map(np.concatenate, zip(*found, strict=True))
    return rows, -costs


class PivotSearch:
    """The guides are the two languages' neighbourhoods as seen from the run's first language."""

    def __init__(
        self,
        sources: np.ndarray,
        targets: np.ndarray,
        source_guide: Neighbourhoods,
        target_guide: Neighbourhoods,
    ) -> None:
        self._sources, self._targets, self._guide = sources, targets, target_guide
        self._source_lengths = source_guide.lengths[: int(source_guide.reference)]
        self._source_penalties = np.full(len(self._sources), np.nan, np.float32)
        self._around = Neighbourhoods(*(array.copy() for array in self._guide))
        self._around.penalties[:] = np.inf  # bars a word until it is measured

    def search(self, queries: np.ndarray, own_rows: np.ndarray, top: int) -> Candidates:
        guessed = search(queries, own_rows, self._targets, self._guide, top + SPARE_CANDIDATES)
        rows = np.unique(guessed.rows[np.isfinite(guessed.scores)])
        self._measure(rows[np.isinf(self._around.penalties[rows])])
        return search(queries, own_rows, self._targets, self._around, top)

    def _measure(self, rows: np.ndarray) -> None:
        lengths = self._source_lengths
        near, cosines = _nearest(self._targets[rows], self._sources[: len(lengths)], lengths)
        around, penalties = self._around, cosines.mean(1)
        near, cosines = near[:, :REVERSE_CANDIDATES], cosines[:, :REVERSE_CANDIDATES]
        around.penalties[rows] = penalties
        around.reverse_neighbours[rows], around.reverse_scores[rows] = reverse_choices(
            near, cosines, penalties, self._penalties_of_sources(near)
        )

    def _penalties_of_sources(self, rows: np.ndarray) -> np.ndarray:
        new = np.unique(rows[np.isnan(self._source_penalties[rows])])
        head = slice(int(self._guide.reference))
        _, cosines = _nearest(self._sources[new], self._targets[head], self._guide.lengths[head])
        self._source_penalties[new] = cosines.mean(1)
        return self._source_penalties[rows]
