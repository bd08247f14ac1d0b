"""Seeds from the shape of each space."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from mlm_clwe.mapping.descent import counted, distance
from mlm_clwe.mapping.induction import induce
from mlm_clwe.mapping.normalise import frequent_axes, normalise
from mlm_clwe.mapping.seeds.problem import Problem
from mlm_clwe.retrieval.topk import top_k
from mlm_clwe.settings import Count, Weight

_ICP_FIRST_AXES = 6


def _match_sorted(source: Tensor, target: Tensor) -> Tensor:
    # NumPy's sort is vectorised, and torch's on the CPU is not.
    ordered = (torch.from_numpy(np.sort(rows.cpu().numpy())).to(rows) for rows in (source, target))
    left, right = (normalise(rows)[0] for rows in ordered)
    return induce(left, right, "union").pairs


def sorted_similarities(problem: Problem, *, words: Count = 4000) -> Tensor:
    """A word and its translation have like distributions of similarities (Artetxe et al., 2018)."""

    def root_of_similarities(rows: Tensor) -> Tensor:
        left, values, _ = torch.linalg.svd(rows, full_matrices=False)
        return left * values @ left.T

    return _match_sorted(*map(root_of_similarities, problem.head(words)))


def sorted_profiles(problem: Problem, *, words: Count = 2000) -> Tensor:
    """The same for rows of counts, which are similarities already (Wang, 2023)."""
    return _match_sorted(*problem.head(words))


def _closest_points(
    x: Tensor, z: Tensor, ahead: Tensor, back: Tensor, cycle: float, rounds: int
) -> tuple[float, Tensor, Tensor]:
    """Match each point to its nearest, refit both maps, and repeat: the loss and the maps."""

    def nearest(points: Tensor, mapped: Tensor) -> Tensor:
        halves = mapped.square().sum(1) / 2
        found = top_k(points, mapped, 1, lambda tile, _, columns: tile.sub_(halves[columns]))
        return found.indices[:, 0]

    def refit(own: Tensor, other: Tensor, forth: Tensor, home: Tensor) -> tuple[Tensor, float]:
        chosen, returned = own[nearest(other, own @ forth)], other @ home
        gram = chosen.T @ chosen + cycle * returned.T @ returned
        forth = torch.linalg.pinv(gram, hermitian=True) @ (chosen + cycle * returned).T @ other
        return forth, float(distance(chosen @ forth, other))

    for _ in range(rounds):
        ahead, there = refit(x, z, ahead, back)
        back, home = refit(z, x, back, ahead)
    return there + home, ahead, back


def icp(
    problem: Problem,
    *,
    words: Count = 2500,
    axes: Count = 50,
    starts: Count = 64,
    rounds: Count = 8,
    cycle: Weight = 1.0,
) -> Tensor:
    """Iterative closest point with a cycle loss, after PCA (Hoshen and Wolf, 2018).

    Principal axes roughly agree across languages, up to sign. Each start guesses the signs of
    the first few; the starts with the least loss go on, with more axes each time.
    """
    centred = [rows - rows.mean(0) for rows in problem.head(words)]
    x, z = (rows @ frequent_axes(rows, min(axes, rows.shape[1])) for rows in centred)
    size = min(_ICP_FIRST_AXES, x.shape[1])
    bits = torch.randperm(2**size)[:starts, None] >> torch.arange(size) & 1
    maps = [(signs.diag(), signs.diag()) for signs in (2 * bits - 1).to(x)]
    sizes = [size]
    while sizes[-1] < x.shape[1]:
        sizes.append(min(x.shape[1], sizes[-1] * 3 // 2))
    for size in sizes:
        results = []
        for number in counted(len(maps), f"ICP on {size} axes"):
            # Zeros for the new axes: the matches found so far decide their map.
            ahead, back = (pad(part, (0, size - len(part)) * 2) for part in maps[number])
            results.append(_closest_points(x[:, :size], z[:, :size], ahead, back, cycle, rounds))
        results.sort(key=lambda result: result[0])
        maps = [result[1:] for result in results[: (len(results) + 2) // 3]]
    return induce(x @ maps[0][0], z).pairs
