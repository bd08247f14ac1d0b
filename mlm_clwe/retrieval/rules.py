"""The rules that pick a word's translations from a shared space."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from mlm_clwe.embeddings import Embeddings, check_one_space
from mlm_clwe.errors import ClweError
from mlm_clwe.retrieval import csls
from mlm_clwe.retrieval.assignment import best_partners
from mlm_clwe.retrieval.pruning import search
from mlm_clwe.retrieval.settings import RetrievalSettings
from mlm_clwe.retrieval.spelling import spelling_bonus
from mlm_clwe.retrieval.topk import TILE, Adjust, Matches, in_turn, tiles, top_k
from mlm_clwe.tensors import choose_device

_SINKHORN_ROUNDS, _HUBLESS_ROUNDS = 10, 100
_EQUAL_PREFERENCE = 0.01  # the mean error in the log of a target's mass
_ASSIGNMENT_CHOICES = 50


@dataclass(frozen=True)
class _Search:
    """Each rule is a method from source rows to their k best targets. No target is zero."""

    source: Tensor
    target: Tensor
    source_words: Sequence[str]
    target_words: Sequence[str]
    settings: RetrievalSettings

    def _bonus(self, rows: Tensor) -> Adjust | None:
        if not self.settings.spelling:
            return None
        words = [self.source_words[row] for row in rows.tolist()]
        return spelling_bonus(words, self.target_words, self.settings.spelling)

    def _best(self, rows: Tensor, k: int, correct: Adjust | None = None) -> Matches:
        return top_k(self.source[rows], self.target, k, in_turn(self._bonus(rows), correct))

    def nn(self, rows: Tensor, k: int) -> Matches:
        return self._best(rows, k)

    def csls(self, rows: Tensor, k: int) -> Matches:
        return search(
            self.source[rows],
            self.source,
            self.target,
            k,
            self.settings.neighbours,
            self.settings.approximate,
            lambda places: self._bonus(rows[places]),
        )

    def _soft_maxima(self, left: Tensor, right: Tensor, offsets: Tensor) -> Tensor:
        """For each row of `left`, the log-sum-exp of its cosines less the columns' offsets."""
        temperature = self.settings.temperature
        totals = left.new_full((len(left),), -torch.inf)
        for scores, rows, columns in tiles(left, right):
            part = scores.sub_(offsets[columns]).div_(temperature).logsumexp(1)
            totals[rows] = totals[rows].logaddexp(part)
        return totals * temperature

    def inverted_softmax(
        self, rows: Tensor, k: int, rounds: int = 1, tolerance: float = 0.0
    ) -> Matches:
        """Normalise over the source words, so that a hub shares out its mass (Smith et al.)."""
        offsets = self._soft_maxima(self.target, self.source, torch.zeros_like(self.source[:, 0]))
        for _ in range(rounds - 1):
            source_offsets = self._soft_maxima(self.source, self.target, offsets)
            earlier, offsets = offsets, self._soft_maxima(self.target, self.source, source_offsets)
            errors = (offsets - earlier) / self.settings.temperature
            if (errors - errors.mean()).abs().mean() < tolerance:
                break
        return self._best(rows, k, lambda scores, _, columns: scores.sub_(offsets[columns]))

    def transport(self, rows: Tensor, k: int) -> Matches:
        """Rows of the entropic transport plan: Sinkhorn normalises both ways in turn."""
        return self.inverted_softmax(rows, k, _SINKHORN_ROUNDS)

    def hubless(self, rows: Tensor, k: int) -> Matches:
        """The plan under which all targets are equally preferred (Huang et al., 2019)."""
        return self.inverted_softmax(rows, k, _HUBLESS_ROUNDS, _EQUAL_PREFERENCE)

    def corrected_rank(self, rows: Tensor, k: int) -> Matches:
        """Prefer the target that ranks the query highest; cosine breaks ties (Dinu et al.)."""
        block = max(1, TILE * TILE // (4 * len(self.source)))

        def correct(scores: Tensor, queries: slice, columns: slice) -> None:
            parts = zip(scores.split(block, 1), self.target[columns].split(block), strict=True)
            for part, targets in parts:
                distances = -targets @ self.source.T
                own = distances[:, rows[queries]].contiguous()
                part.sub_(torch.searchsorted(distances.sort().values, own).T)

        return self._best(rows, k, correct)

    def assignment(self, rows: Tensor, k: int) -> Matches:
        """First the query's partner in the best one-to-one matching, then CSLS order."""
        everyone = torch.arange(len(self.source), device=rows.device)
        choices = self.csls(everyone, max(k, _ASSIGNMENT_CHOICES))
        partners = best_partners(choices, len(self.target)).to(rows.device)
        scores, indices = choices.scores[rows], choices.indices[rows]
        lifted = scores.where(indices != partners[rows, None], scores[:, :1] + 1)
        return Matches(lifted, indices).best(k)


def retrieve(
    rows: Sequence[int] | np.ndarray,
    source: Embeddings,
    target: Embeddings,
    k: int,
    settings: RetrievalSettings | None = None,
    device: str | torch.device = "auto",
) -> Matches:
    """The k best target rows for each of the source's `rows`, on the CPU.

    A zero vector is never an answer, and as a query it scores minus infinity throughout.
    """
    settings, device = settings or RetrievalSettings(), choose_device(device)
    check_one_space(source, target)
    for side in (source, target):
        if not side.matrix.any():
            raise ClweError(f"{side.language}: every vector is zero")
    usable = np.flatnonzero(target.matrix.any(1))
    rules = _Search(
        csls.unit_tensor(source.matrix, device),
        csls.unit_tensor(target.matrix[usable], device),
        source.words,
        [target.words[row] for row in usable.tolist()],
        settings,
    )
    queries = torch.tensor(np.asarray(rows), dtype=torch.long, device=device)
    scores, indices = getattr(rules, settings.rule.replace("-", "_"))(queries, k)
    scores[~rules.source[queries].any(1)] = -torch.inf
    return Matches(scores.cpu(), torch.from_numpy(usable)[indices.cpu()])
