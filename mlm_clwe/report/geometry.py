"""Which words lie near each other, in the space and on a flat map of it."""

from collections.abc import Sequence
from itertools import combinations_with_replacement

import numpy as np
from sklearn.manifold import TSNE
from sklearn.utils import gen_batches

from mlm_clwe.embeddings import Embeddings, unit_rows
from mlm_clwe.run.lookup import BLOCK_SCORES, best_columns, cheapest

SIDE = 10_000  # of the map, so that whole numbers are fine enough
_TILE = 2500  # words
# The nearest mapped word decides. An even mean would fall between clusters, where nothing is alike.
_PULLS = np.array([0.94, 0.04, 0.02])


def neighbours(vectors: np.ndarray, count: int) -> np.ndarray:
    """The rows nearest to each row by cosine, the nearest first."""
    units = unit_rows(vectors)
    near = np.zeros((len(units), min(count + 1, len(units))), np.int64)
    costs = np.full(near.shape, np.inf, np.float32)

    def offer(own: slice, tile: np.ndarray, start: int) -> None:
        columns, offered = cheapest(tile, near.shape[1])
        best, costs[own] = cheapest(np.hstack([costs[own], offered]), near.shape[1])
        near[own] = np.take_along_axis(np.hstack([near[own], start + columns]), best, 1)

    # Cosines are symmetric, so a tile serves its columns as well as its rows.
    for rows, columns in combinations_with_replacement(gen_batches(len(units), _TILE), 2):
        tile = -units[rows] @ units[columns].T
        offer(rows, tile, columns.start)
        if rows != columns:
            offer(columns, tile.T, rows.start)
    # A row is not always its own nearest: it may be zero, or have a twin.
    own_last = np.argsort(near == np.arange(len(near))[:, None], kind="stable")
    return np.take_along_axis(near, own_last[:, :-1], axis=1)


def _nearest(queries: np.ndarray, keys: np.ndarray, count: int) -> np.ndarray:
    opposite = -unit_rows(keys).T
    blocks = gen_batches(len(queries), BLOCK_SCORES // len(keys) + 1)
    return np.concatenate([best_columns(queries[block] @ opposite, count) for block in blocks])


class WordMap:
    """A t-SNE of some words of each language, on which any other word can be placed."""

    def __init__(self, languages: Sequence[Embeddings]) -> None:
        self._vectors = unit_rows(np.concatenate([each.matrix for each in languages]))
        self._points = np.zeros((len(self._vectors), 2))
        if min(self._vectors.shape) > 1 and np.ptp(self._vectors, axis=0).any():
            tsne = TSNE(perplexity=min(30, len(self._vectors) / 4), max_iter=500, random_state=0)
            points = tsne.fit_transform(self._vectors)
            self._points = SIDE * (points - points.min(axis=0)) / np.ptp(points, axis=0).max()
        parts = np.split(self._points, np.cumsum([len(each) for each in languages])[:-1])
        self.points = {each.language: part for each, part in zip(languages, parts, strict=True)}

    def place(self, vectors: np.ndarray) -> np.ndarray:
        """A point for each vector, beside the mapped word that is nearest to it."""
        if not len(vectors):
            return np.zeros((0, 2))
        pulls = _PULLS[: len(self._points)]
        near = _nearest(vectors, self._vectors, len(pulls))
        return np.average(self._points[near], axis=1, weights=pulls)
