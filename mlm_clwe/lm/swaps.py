"""Reading a word as its anchor in another language."""

import numpy as np
import torch
from torch import Tensor, nn


class AnchorSwaps(nn.Module):
    """Replaces symbols by their partners at random.

    A symbol is replaced with probability `rate` times the weight of its surest pair, by a partner
    drawn in proportion to the weights. A pair works in both directions.
    """

    def __init__(self, symbols: int, rate: float) -> None:
        super().__init__()
        self.symbols, self.rate = symbols, rate
        self.set_pairs(np.empty((0, 2), dtype=np.int64), np.empty(0))

    def set_pairs(self, pairs: np.ndarray, weights: np.ndarray) -> None:
        self.pairs, self.weights = pairs[weights > 0], weights[weights > 0].astype(np.float64)
        order = np.argsort(self.pairs.ravel(), kind="stable")
        sources, weights = self.pairs.ravel()[order], self.weights.repeat(2)[order]
        self.partners = self.pairs[:, ::-1].ravel()[order]
        # A symbol's partners are partners[bounds[symbol] : bounds[symbol + 1]].
        self.bounds = np.searchsorted(sources, np.arange(self.symbols + 1))
        self.cumulative = np.r_[0, weights.cumsum()]
        self.chance = np.zeros(self.symbols)
        np.maximum.at(self.chance, sources, self.rate * weights)

    def forward(self, symbols: np.ndarray, random: np.random.Generator) -> np.ndarray:
        whether, which = random.random((2, len(symbols)))
        chosen = np.flatnonzero(whether < self.chance[symbols])
        first, end = self.bounds[symbols[chosen]], self.bounds[symbols[chosen] + 1]
        low, high = self.cumulative[first], self.cumulative[end]
        drawn = np.searchsorted(self.cumulative, low + which[chosen] * (high - low), "right") - 1
        swapped = symbols.copy()
        swapped[chosen] = self.partners[np.minimum(drawn, end - 1)]
        return swapped

    def get_extra_state(self) -> Tensor:
        return torch.from_numpy(np.column_stack([self.pairs, self.weights]))

    def set_extra_state(self, state: Tensor) -> None:
        table = state.cpu().numpy()
        self.set_pairs(table[:, :2].astype(np.int64), table[:, 2])
