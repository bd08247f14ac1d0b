"""CSLS for some queries, without comparing every target with every source word.

Nearly all the cost of CSLS is in the targets' penalties, and for few queries few matter. Any
part of the source words gives a floor under a penalty, and so a ceiling on the target's scores.
A floor is raised only while its target leads for some query; once the leaders' penalties are
true, no other target can pass them.
"""

import logging
import math
from collections.abc import Callable

import torch
from torch import Tensor

from mlm_clwe.retrieval import cells
from mlm_clwe.retrieval.csls import bar_zero_vectors, penalty
from mlm_clwe.retrieval.scaling import NEIGHBOURS
from mlm_clwe.retrieval.topk import Adjust, Leaders, Matches, in_turn, top_k

log = logging.getLogger(__name__)

FEWEST_CELLS = 16
_ROUGH, _CLOSE, _TRUE = range(3)  # how well a penalty is known
_ROUGH_CELLS, _CLOSE_SHARE = 2, 0.1
_SPARE = 30  # candidates of a query, beyond twice those asked for
_ROUNDING = 1e-5


class _Floors:
    """For each target, the cosines with the nearest source words that it has met so far."""

    def __init__(self, source: Tensor, target: Tensor, neighbours: int) -> None:
        self._source, self._target, self._cells = source, target, cells.Cells(source)
        self._neighbours = min(neighbours, len(source))
        self._nearest = self._cells.nearest(target, self._neighbours, _ROUGH_CELLS)
        self.values = bar_zero_vectors(self._nearest.mean(1), target)
        self._known = torch.full_like(self.values, _ROUGH, dtype=torch.long)
        self._met: list[Tensor] = []

    def tighten(self, rows: Tensor, level: int) -> bool:
        """Whether any of the targets was not yet known so well."""
        rows = rows[self._known[rows] < level].unique()
        if not len(rows):
            return False
        vectors = self._target[rows]
        if level == _CLOSE:
            opened = max(_ROUGH_CELLS, math.ceil(_CLOSE_SHARE * len(self._cells)))
            nearest = self._cells.nearest(vectors, self._neighbours, opened)
        else:
            nearest = top_k(vectors, self._source, self._neighbours).scores
            self._met.append(self._nearest[rows] >= nearest[:, -1:] - _ROUNDING)
        self._nearest[rows], self.values[rows], self._known[rows] = nearest, nearest.mean(1), level
        return True

    def settle(self, gains: Tensor, rows: Tensor, k: int, sure: int) -> Matches:
        """Of each query's target `rows`, the k best by `gains` less penalty; `sure` are true."""
        while True:
            found = Matches(gains - self.values[rows], rows).best(k)
            if not self.tighten(found.indices, _CLOSE) and not self.tighten(
                found.indices[:, :sure], _TRUE
            ):
                return found

    def recall(self) -> float:
        """The share of their true neighbours that targets had met before they were measured."""
        return float(torch.cat(self._met).float().mean())


def search(
    queries: Tensor,
    source: Tensor,
    target: Tensor,
    k: int = 1,
    neighbours: int = NEIGHBOURS,
    approximate: bool = False,
    bonus: Callable[[Tensor], Adjust | None] = lambda _: None,
) -> Matches:
    """The k best targets of each query, a unit vector in the space of `source`.

    With `approximate` only the first is sure, as the others' penalties may be a little low.
    `bonus` adds to the cosines of the queries at the given places.
    """
    usable = int(target.any(1).sum())
    k = max(1, min(k, usable))
    sure = 1 if approximate else k

    def scan(places: Tensor, penalties: Tensor, count: int) -> tuple[Matches, Tensor]:
        """Scores that still lack the queries' own penalties, and those, from one product."""
        vectors, halves = queries[places], penalties / 2
        own = Leaders(vectors, min(neighbours, len(target)), dim=1)
        steps = in_turn(
            own.update, bonus(places), lambda tile, _, columns: tile.sub_(halves[columns])
        )
        scores, indices = top_k(vectors, target, count, steps)
        own_penalties = bar_zero_vectors(own.matches.scores.mean(1), vectors)
        return Matches(2 * scores, indices), own_penalties[:, None]

    places = torch.arange(len(queries), device=queries.device)
    # A GPU makes one large product sooner than many small ones.
    is_slow = source.is_cpu and len(source) >= FEWEST_CELLS * cells.CELL
    if not (is_slow and 0 < len(queries) * sure < usable):
        if approximate:
            log.info("The search is exact, as here that takes no longer")
        found, own = scan(places, penalty(target, source, neighbours), k)
        return Matches(found.scores - own, found.indices)

    floors = _Floors(source, target, neighbours)
    scores, indices = queries.new_empty(len(queries), k), places.new_empty(len(queries), k)
    width = 2 * k + _SPARE
    while len(places):
        listed, own = scan(places, floors.values, min(width, usable))
        gains = listed.scores + floors.values[listed.indices]
        found = floors.settle(gains, listed.indices, k, sure)
        scores[places], indices[places] = found.scores - own, found.indices
        # No target outside the list scores above the ceiling of its last.
        places = places[(found.scores[:, -1] < listed.scores[:, -1]) & (width < usable)]
        width *= 2
    if approximate:
        log.info("Approximate search found %.1f%% of a sample's neighbours", 100 * floors.recall())
    return Matches(scores, indices)
