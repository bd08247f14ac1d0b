"""What a seed method is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn.functional import normalize

from mlm_clwe.mapping.growth import sizes
from mlm_clwe.mapping.induction import induce
from mlm_clwe.mapping.normalise import on_axes
from mlm_clwe.mapping.solvers.orthogonal import rotation

Search = Callable[[Tensor, Tensor, Tensor], Tensor]  # source, target and a map -> a better map


@dataclass(frozen=True)
class Problem:
    """Two languages' normalised vectors, in frequency order and of one width."""

    source: Tensor
    target: Tensor
    source_words: Sequence[str]
    target_words: Sequence[str]
    pairs: Tensor | None = None
    """The pairs so far: the dictionary's, or those of the seed method before."""

    def on_axes(self, count: int) -> "Problem":
        return replace(self, source=on_axes(self.source, count), target=on_axes(self.target, count))

    def head(self, words: int) -> tuple[Tensor, Tensor]:
        """The vectors of equally many frequent words on each side, at unit length."""
        words = min(words, len(self.source), len(self.target))
        return normalize(self.source[:words]), normalize(self.target[:words])

    def start(self) -> Tensor:
        """The map from which a local search sets out: that of the pairs, or the identity."""
        if self.pairs is None:
            return torch.eye(self.source.shape[1], device=self.source.device)
        return rotation(self.source, self.target, self.pairs)

    def pairs_under(self, matrix: Tensor, words: int) -> Tensor:
        """The mutual neighbours among frequent words, once the source is mapped."""
        return induce(self.source[:words] @ matrix, self.target[:words]).pairs

    def widen(self, search: Search, first_words: int, words: int, first_axes: int) -> Tensor:
        """The pairs from a search on ever more words and axes; each size starts from the last."""
        words, dimensions = min(words, len(self.source), len(self.target)), self.source.shape[1]
        pairs = self.pairs
        if pairs is None and 0 < first_axes < dimensions:  # each side has its own axes
            pairs = self.pairs_under(self.start(), first_words)
        for count, axes in sizes(first_words, words, first_axes, dimensions):
            stage = replace(self, pairs=pairs).on_axes(axes)
            pairs = stage.pairs_under(search(*stage.head(count), stage.start()), count)
        assert pairs is not None, "there is at least one size"
        return pairs
