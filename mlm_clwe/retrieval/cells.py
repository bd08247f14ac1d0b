"""An inverted file: keys in clusters, of which a query opens only the nearest.

The queries that open a cell meet it in one matrix product. An index library scans for one query
at a time, at a speed that loses most of what the clusters save.
"""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from mlm_clwe.retrieval.threads import by_rows
from mlm_clwe.retrieval.topk import top_k

CELL = 512  # keys, on average
_SAMPLED, _ROUNDS = 32, 4  # keys of each cell that k-means sees, and how often
_SCORES = 2**19  # at a time, which stay in the cache


class Cells:
    """Of unit vectors on the CPU."""

    def __init__(self, keys: Tensor) -> None:
        sample = keys[:: max(1, CELL // _SAMPLED)].contiguous()
        self._centres = keys[CELL // 2 :: CELL].clone()
        for _ in range(_ROUNDS):
            self._centres = normalize(self._centres.index_add(0, self._owners(sample), sample))
        self._keys, self._members = keys.numpy(), self._grouped(self._owners(keys).numpy())

    def __len__(self) -> int:
        return len(self._centres)

    def _owners(self, vectors: Tensor) -> Tensor:
        return top_k(vectors, self._centres, 1).indices[:, 0]

    def _grouped(self, cells: np.ndarray) -> list[np.ndarray]:
        """For each cell, the places where `cells` names it."""
        order = np.argsort(cells, kind="stable")
        return np.split(order, cells[order].searchsorted(np.arange(1, len(self))))

    def nearest(self, queries: Tensor, k: int, opened: int) -> Tensor:
        """Each query's k best cosines in its `opened` nearest cells; -1 where those have fewer."""
        chosen = top_k(queries, self._centres, opened).indices.numpy()

        def work(share: slice) -> np.ndarray:
            return self._scan(queries[share].numpy(), chosen[share], k)

        shares = by_rows(work, len(queries), torch.get_num_threads())
        return torch.from_numpy(np.concatenate(shares))

    def _scan(self, queries: np.ndarray, chosen: np.ndarray, k: int) -> np.ndarray:
        """Where no indices are needed, NumPy's partition is quicker than torch's `topk`."""
        best = np.full((len(queries), k), -1, queries.dtype)
        for members, places in zip(self._members, self._grouped(chosen.ravel()), strict=True):
            if not len(places):
                continue
            keys, step = self._keys[members], _SCORES // (len(members) + k) + 1
            for start in range(0, len(places), step):
                rows = places[start : start + step] // chosen.shape[1]
                cosines = np.empty((len(rows), k + len(keys)), best.dtype)
                cosines[:, :k] = best[rows]
                np.matmul(queries[rows], keys.T, out=cosines[:, k:])
                cosines.partition(-k)
                best[rows] = cosines[:, -k:]
        return best
