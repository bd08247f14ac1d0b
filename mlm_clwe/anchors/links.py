"""Weighted word pairs, and the soft one-to-one matching that makes them from scores."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

TEMPERATURE = 0.022
BALANCING_ROUNDS = 10
PARTNERS = 3  # for each hub word, so that inflected forms can share one
MIN_WEIGHT = 0.03


class Links(NamedTuple):
    """Word pairs between the hub and one other language."""

    pairs: np.ndarray  # int64 rows of (hub id, own id)
    weights: np.ndarray  # float32, from 0 to 1

    @classmethod
    def certain(cls, pairs: np.ndarray) -> "Links":
        return cls(pairs, np.ones(len(pairs), np.float32))

    def where(self, kept: np.ndarray) -> "Links":
        return Links(self.pairs[kept], self.weights[kept])

    def within(self, rows: int, columns: int) -> "Links":
        return self.where((self.pairs[:, 0] < rows) & (self.pairs[:, 1] < columns))

    def union(self, other: "Links") -> "Links":
        """Each pair once, at its higher weight, the most confident first."""
        both = Links(*map(np.concatenate, zip(self, other, strict=True)))
        both = both.where(np.argsort(-both.weights, kind="stable"))
        return both.where(np.sort(np.unique(both.pairs, axis=0, return_index=True)[1]))

    def rows(self, side: int, vectors: Tensor) -> Tensor:
        """One side's vectors, scaled so that products of two sides sum with the weights."""
        scale = torch.from_numpy(self.weights).to(vectors).sqrt()
        return vectors[self.pairs[:, side]] * scale[:, None]


def soft_matches(scores: Tensor) -> Links:
    """Each row's likely columns after Sinkhorn's balancing. Overwrites `scores`.

    Balancing lets a sure pair take its column out of the other rows' reach. It runs in place,
    since the matrix is the largest thing in memory.
    """
    # The floor keeps the kernel clear of denormal numbers, which are slow.
    kernel = scores.sub_(scores.amax(1, keepdim=True)).div_(TEMPERATURE).clamp_(min=-40).exp_()
    columns = kernel.new_ones(kernel.shape[1])
    for _ in range(BALANCING_ROUNDS):
        columns = 1 / ((1 / (kernel @ columns)) @ kernel)
    totals = kernel @ columns
    shares, partners = kernel.mul_(columns).topk(min(PARTNERS, len(columns)))
    weights = (shares / totals[:, None]).clamp(max=1).cpu().numpy().ravel()
    words = np.arange(len(kernel)).repeat(partners.shape[1])
    links = Links(np.stack([words, partners.cpu().numpy().ravel()], axis=1), weights)
    # When nothing stands out, the next round still needs something to start from.
    return links.where(weights >= min(MIN_WEIGHT, weights.max() / 2))
