"""Weighted word pairs, and the soft one-to-one matching that makes them from scores."""

from math import ceil
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from mlm_clwe.anchors.settings import AnchorSettings
from mlm_clwe.retrieval.sinkhorn import sinkhorn_plan


class Links(NamedTuple):
    """Word pairs between the hub and one other language."""

    pairs: np.ndarray  # int64 rows of (hub id, own id)
    weights: np.ndarray  # float32, from 0 to 1

    @classmethod
    def certain(cls, pairs: np.ndarray) -> "Links":
        return cls(pairs, np.ones(len(pairs), np.float32))

    def where(self, kept: np.ndarray | slice) -> "Links":
        return Links(self.pairs[kept], self.weights[kept])

    def within(self, rows: int, columns: int) -> "Links":
        return self.where((self.pairs[:, 0] < rows) & (self.pairs[:, 1] < columns))

    def union(self, other: "Links") -> "Links":
        """Each pair once, at its higher weight, the most confident first."""
        both = Links(*map(np.concatenate, zip(self, other, strict=True)))
        both = both.where(np.argsort(-both.weights, kind="stable"))
        return both.where(np.sort(np.unique(both.pairs, axis=0, return_index=True)[1]))

    def merged(self) -> "Links":
        """Each pair once, at the sum of its weights up to 1, the most confident first."""
        pairs, numbers = np.unique(self.pairs, axis=0, return_inverse=True)
        weights = np.bincount(numbers.ravel(), self.weights).clip(max=1).astype(np.float32)
        return Links(pairs, weights).where(np.argsort(-weights, kind="stable"))

    def scale(self, like: Tensor) -> Tensor:
        """The roots of the weights: each side takes one, so that products sum with the weights."""
        return torch.from_numpy(self.weights).sqrt().to(like)

    def rows(self, side: int, vectors: Tensor) -> Tensor:
        return vectors[self.pairs[:, side]].mul_(self.scale(vectors)[:, None])


def soft_matches(scores: Tensor, settings: AnchorSettings) -> Links:
    """Each row's likely columns in a soft one-to-one matching. Overwrites `scores`."""
    plan = sinkhorn_plan(scores, settings.temperature, settings.sinkhorn_rounds)
    shares, partners = plan.topk(min(settings.partners, plan.shape[1]))
    weights = shares.clamp(max=1).cpu().numpy().ravel()
    words = np.arange(len(plan)).repeat(partners.shape[1])
    links = Links(np.stack([words, partners.cpu().numpy().ravel()], axis=1), weights)
    # Only the surest are kept, so a word that the other text has no use for stays unpaired.
    return links.where(
        np.argsort(-weights, kind="stable")[: ceil(settings.pairs_per_word * len(plan))]
    )
