"""Seeds that move one language's distribution of vectors onto the other's."""

from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.functional import normalize

from mlm_clwe.mapping.descent import cosine_distance, counted, minimise, random_signs, sample
from mlm_clwe.mapping.seeds.problem import Problem
from mlm_clwe.mapping.solvers.orthogonal import nearest_orthogonal
from mlm_clwe.retrieval.sinkhorn import sinkhorn_plan
from mlm_clwe.settings import Count, CountOrZero, Positive, Weight

_SINKHORN_ROUNDS = 8
_FIRST_ENTROPY, _LAST_ENTROPY = 0.1, 0.04


@torch.no_grad()
def _plan(costs: Tensor, temperature: float) -> Tensor:
    """The entropic transport plan between uniform weights; it sums to 1."""
    return sinkhorn_plan(-costs, temperature, _SINKHORN_ROUNDS).div_(len(costs))


def rotate_by_transport(x: Tensor, z: Tensor, matrix: Tensor, rounds: int) -> tuple[float, Tensor]:
    """Find the plan and the rotation in turn, at a falling entropy: the cost and the rotation."""
    for entropy in torch.linspace(_FIRST_ENTROPY, _LAST_ENTROPY, rounds).tolist():
        cross = x.T @ _plan(-x @ matrix @ z.T, entropy) @ z
        matrix = nearest_orthogonal(cross)
    return 1 - float((cross * matrix).sum()), matrix


def emdot(
    problem: Problem,
    *,
    words: Count = 2000,
    first_words: Count = 1000,
    first_axes: CountOrZero = 30,
    rounds: Count = 60,
) -> Tensor:
    """The least earth mover's distance under a rotation (Zhang et al., 2017). A local search.

    Words weigh the same, as vector files have no counts. Larger sizes get fewer `rounds`.
    """

    def search(x: Tensor, z: Tensor, start: Tensor) -> Tensor:
        return rotate_by_transport(x, z, start, _shortened(rounds, first_words, x))[1]

    return problem.widen(search, first_words, words, first_axes)


def _shortened(rounds: int, first_words: int, rows: Tensor) -> int:
    """A larger size starts near its answer, and each of its rounds costs more."""
    return max(1, min(rounds, rounds * first_words // len(rows)))


def _keep_distances(x: Tensor, z: Tensor, cross: Tensor, entropy: float, rounds: int) -> Tensor:
    """X'PZ for the Gromov-Wasserstein plan P. The larger its norm, the lower the loss.

    Up to terms that no plan changes, the loss's gradient is -X (X'PZ) Z', which costs words² x
    dimensions instead of words³.
    """
    for _ in range(rounds):
        costs = -x @ cross @ z.T
        cross = x.T @ _plan(costs, entropy * float(costs.std()) + 1e-20) @ z
    return cross


def gromov_wasserstein(
    problem: Problem,
    *,
    words: Count = 4000,
    first_words: Count = 500,
    first_axes: Count = 30,
    starts: Count = 64,
    first_entropy: Positive = 0.2,
    entropy: Positive = 0.1,
    rounds: Count = 40,
) -> Tensor:
    """The plan that best keeps cosine distances within each language (Alvarez-Melis and
    Jaakkola, 2018).

    From the paper's uniform plan alone, the search often sticks on vectors of a small corpus. So
    random starts compete with it at the first size, and the one with the least loss goes on.
    Entropies are relative to the spread of the loss's gradient. The starts need a soft plan, but in
    many dimensions such a plan keeps only the leading axes, so the later `entropy` is lower.
    """
    small = problem.on_axes(first_axes)
    x, z = small.head(first_words)
    tried = [x.mean(0).outer(z.mean(0)), *random_signs(starts - 1, x)]
    found = [
        _keep_distances(x, z, tried[number], first_entropy, rounds)
        for number in counted(starts, "Gromov-Wasserstein")
    ]
    pairs = small.pairs_under(nearest_orthogonal(max(found, key=torch.norm)), first_words)

    def search(x: Tensor, z: Tensor, start: Tensor) -> Tensor:
        cross = _keep_distances(x, z, start, entropy, _shortened(rounds, first_words, x))
        return nearest_orthogonal(cross)

    return replace(problem, pairs=pairs).widen(search, first_words, words, first_axes)


def _convex_relaxation(x: Tensor, z: Tensor, entropy: float, rounds: int) -> Tensor:
    """Frank-Wolfe on |XX'P - PZZ'|² over plans P. Returns the rotation that P implies."""
    x_gram, z_gram = x.T @ x, z.T @ z
    z_scale = (x_gram.norm() / z_gram.norm()).sqrt()
    z, z_gram = z * z_scale, z_gram * z_scale**2
    # The gradient needs P only through X'P and PZ, so P itself is never kept.
    left, right = x.mean(0).outer(torch.ones_like(z[:, 0])), z.mean(0).expand_as(x)
    for step in counted(rounds, "Convex relaxation"):
        gradient = x @ (x_gram @ left - 2 * (left @ z) @ z.T) + right @ z_gram @ z.T
        plan, rate = _plan(gradient, entropy) * len(x), 2 / (2 + step)
        left, right = left.lerp(x.T @ plan, rate), right.lerp(plan @ z, rate)
    return nearest_orthogonal(left @ z)


def wasserstein_procrustes(
    problem: Problem,
    *,
    words: Count = 2000,
    convex_words: Count = 400,
    first_axes: Count = 30,
    convex_rounds: Count = 100,
    convex_entropy: Positive = 0.05,
    entropy: Positive = 0.05,
    batch: Count = 1000,
    steps: Count = 200,
    rate: Positive = 10.0,
) -> Tensor:
    """Estimate a rotation and a matching together, from a convex start (Grave et al., 2019).

    On vectors of a small corpus, the relaxation finds nothing among a thousand words or more.
    """
    small = problem.on_axes(first_axes)
    relaxed = _convex_relaxation(*small.head(convex_words), convex_entropy, convex_rounds)

    def search(source: Tensor, target: Tensor, matrix: Tensor) -> Tensor:
        for _ in counted(_shortened(steps, convex_words, source), "Wasserstein Procrustes"):
            x, z = sample(source, batch), sample(target, batch)
            gradient = x.T @ _plan(-x @ matrix @ z.T, entropy) @ z
            matrix = nearest_orthogonal(matrix + rate * gradient)
        return matrix

    started = replace(problem, pairs=small.pairs_under(relaxed, convex_words))
    return started.widen(search, convex_words, words, first_axes)


def sinkhorn(
    problem: Problem,
    *,
    words: Count = 2000,
    first_words: Count = 1000,
    first_axes: CountOrZero = 30,
    entropy: Positive = 0.05,
    back_translation: Weight = 0.1,
    batch: Count = 1000,
    steps: Count = 200,
    rate: Positive = 0.01,
) -> Tensor:
    """Sinkhorn distances both ways, and a loss on the round trip (Xu et al., 2018). A local search.

    Words weigh the same, as vector files have no counts. Larger sizes get fewer `steps`.
    """

    def one_way(own: Tensor, other: Tensor, forth: Tensor, home: Tensor) -> Tensor:
        mapped = own @ forth
        costs = (2 - 2 * normalize(mapped) @ other.T).clamp(min=1e-6).sqrt()
        round_trip = cosine_distance(mapped @ home, own)
        return (_plan(costs, entropy) * costs).sum() + back_translation * round_trip

    def search(source: Tensor, target: Tensor, start: Tensor) -> Tensor:
        def loss(ahead: Tensor, back: Tensor) -> Tensor:
            x, z = sample(source, batch), sample(target, batch)
            return one_way(x, z, ahead, back) + one_way(z, x, back, ahead)

        count = _shortened(steps, first_words, source)
        return minimise(loss, [start, start.T], count, rate, "Sinkhorn")[0]

    return problem.widen(search, first_words, words, first_axes)


def density_matching(
    problem: Problem,
    *,
    words: Count = 4000,
    variance: Positive = 0.02,
    back_translation: Weight = 0.5,
    batch: Count = 512,
    steps: Count = 500,
    rate: Positive = 0.01,
) -> Tensor:
    """Make each language likely under the other's mixture, which has a Gaussian on every word
    (Zhou et al., 2019). The flow is linear, so its volume term is a determinant.

    A local search, with equal weights. For the paper's weak supervision, make it the `reseed` of
    `identical`.
    """
    source, target = problem.head(words)

    def one_way(own: Tensor, centres: Tensor, forth: Tensor, home: Tensor) -> Tensor:
        points = sample(own, batch)
        mapped = (points + variance**0.5 * torch.randn_like(points)) @ forth
        exponents = (mapped @ centres.T - mapped.square().sum(1, keepdim=True) / 2) / variance
        likelihood = exponents.logsumexp(1).mean() + torch.linalg.slogdet(forth).logabsdet
        round_trip = cosine_distance(points @ forth @ home, points)
        return back_translation * round_trip - likelihood / len(forth)

    def loss(ahead: Tensor, back: Tensor) -> Tensor:
        return one_way(source, target, ahead, back) + one_way(target, source, back, ahead)

    start = problem.start()
    ahead, _ = minimise(loss, [start, start.T], steps, rate, "Density matching")
    return problem.pairs_under(ahead, words)
