"""Seeds that move one language's distribution of vectors onto the other's."""

import torch
from torch import Tensor
from torch.nn.functional import normalize

from mlm_clwe.mapping.descent import cosine_distance, counted, minimise, sample
from mlm_clwe.mapping.seeds.problem import Problem
from mlm_clwe.mapping.solvers.orthogonal import nearest_orthogonal
from mlm_clwe.retrieval.sinkhorn import sinkhorn_plan
from mlm_clwe.settings import Count, Positive, Weight

_SINKHORN_ROUNDS = 20


@torch.no_grad()
def _plan(costs: Tensor, temperature: float) -> Tensor:
    """The entropic transport plan between uniform weights; it sums to 1."""
    return sinkhorn_plan(-costs, temperature, _SINKHORN_ROUNDS).div_(len(costs))


def gromov_wasserstein(
    problem: Problem, *, words: Count = 2000, entropy: Positive = 0.3, rounds: Count = 60
) -> Tensor:
    """The plan that best keeps cosine distances within each language (Alvarez-Melis and
    Jaakkola, 2018).

    Up to terms that no plan changes, the loss's gradient is -X (X'PZ) Z', which costs words² x
    dimensions instead of words³. `entropy` is relative to the spread of that gradient.
    """
    x, z = problem.head(words)
    cross = x.mean(0).outer(z.mean(0))  # X'PZ for the uniform plan
    for _ in counted(rounds, "Gromov-Wasserstein"):
        costs = -x @ cross @ z.T
        plan = _plan(costs, entropy * float(costs.std()) + 1e-20)
        cross = x.T @ plan @ z
    return problem.pairs_under(nearest_orthogonal(cross), words)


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
    words: Count = 10_000,
    convex_words: Count = 1500,
    convex_rounds: Count = 100,
    convex_entropy: Positive = 0.05,
    entropy: Positive = 0.05,
    batch: Count = 500,
    steps: Count = 1000,
    rate: Positive = 1.0,
) -> Tensor:
    """Estimate a rotation and a matching together, from a convex start (Grave et al., 2019)."""
    matrix = _convex_relaxation(*problem.head(convex_words), convex_entropy, convex_rounds)
    source, target = problem.head(words)
    for step in counted(steps, "Wasserstein Procrustes"):
        size = batch if step < 0.8 * steps else 2 * batch
        x, z = sample(source[: 4 * size], size), sample(target[: 4 * size], size)
        matrix = nearest_orthogonal(matrix + rate * x.T @ _plan(-x @ matrix @ z.T, entropy) @ z)
    return problem.pairs_under(matrix, words)


def sinkhorn(
    problem: Problem,
    *,
    words: Count = 4000,
    entropy: Positive = 0.05,
    back_translation: Weight = 0.1,
    batch: Count = 512,
    steps: Count = 500,
    rate: Positive = 0.01,
) -> Tensor:
    """Sinkhorn distances both ways, and a loss on the round trip (Xu et al., 2018)."""
    source, target = problem.head(words)

    def one_way(own: Tensor, other: Tensor, forth: Tensor, home: Tensor) -> Tensor:
        mapped = own @ forth
        costs = (2 - 2 * normalize(mapped) @ other.T).clamp(min=1e-6).sqrt()
        round_trip = cosine_distance(mapped @ home, own)
        return (_plan(costs, entropy) * costs).sum() + back_translation * round_trip

    def loss(ahead: Tensor, back: Tensor) -> Tensor:
        x, z = sample(source, batch), sample(target, batch)
        return one_way(x, z, ahead, back) + one_way(z, x, back, ahead)

    start = problem.start()
    return problem.pairs_under(minimise(loss, [start, start.T], steps, rate, "Sinkhorn")[0], words)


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
    (Zhou et al., 2019). The flow is linear, so its volume term is a determinant."""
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
