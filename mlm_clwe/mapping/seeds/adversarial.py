"""Seeds from a map that learns to fool a critic."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import torch
from torch import Tensor

from mlm_clwe.mapping.descent import counted, distance, random_signs, sample
from mlm_clwe.mapping.induction import induce
from mlm_clwe.mapping.seeds.critic import BETAS, ClippedCritics, Critic, Loss
from mlm_clwe.mapping.seeds.problem import Problem
from mlm_clwe.mapping.seeds.transport import rotate_by_transport
from mlm_clwe.mapping.solvers.orthogonal import rotation
from mlm_clwe.retrieval.alignment_score import alignment_score
from mlm_clwe.settings import Count, Positive, Weight

_CHECKS = 20
_TRIAL_ROUNDS = 60
_SLOW = 0.02  # the autoencoders' share of the rate: the maps need codes that hold still


def _play(
    turn: Callable[[], Tensor],
    maps: Sequence[Tensor],
    others: Sequence[Tensor],
    steps: int,
    rate: float,
    orthogonality: float,
) -> Iterator[None]:
    """Train `maps`, and slowly `others`, on the loss of each `turn`; the critics learn in it.

    It pauses now and then, and at the end.
    """
    rate /= maps[0].shape[-1] ** 0.5  # the size of a rotation's entries
    weights = [part.requires_grad_() for part in (*maps, *others)]
    optimiser = torch.optim.Adam([{"params": maps}, {"params": others}], 0, BETAS, fused=True)
    for step in counted(steps, "Adversarial training"):
        for group, share in zip(optimiser.param_groups, (1, _SLOW), strict=True):
            group["lr"] = share * rate * min(1, 4 * (1 - step / steps))
        optimiser.zero_grad()
        turn().backward(inputs=weights)
        optimiser.step()
        for matrix in (part.detach() for part in weights):
            matrix += orthogonality * (matrix - matrix @ matrix.mT @ matrix)
        if (steps - 1 - step) % max(1, steps // _CHECKS) == 0:
            yield


def _best_moment(game: Iterable[None], spaces: Callable[[], tuple[Tensor, Tensor]]) -> Tensor:
    """A game does not converge, so the pairs come from the pause when `spaces` agreed best."""
    moments = (torch.no_grad()(spaces)() for _ in game)
    return induce(*max(moments, key=lambda sides: alignment_score(*sides))).pairs


def _turn(
    critic: Critic | ClippedCritics, sides: Sequence[Tensor], maps: Tensor, batch: int, lessons: int
) -> Tensor:
    """The critic learns; then what it costs the maps to be called real."""
    source, target = sides
    for _ in range(lessons):
        critic.learn(sample(target, batch), sample(source, batch) @ maps.detach())
    return critic.cost(sample(source, batch) @ maps, real=True)


def adversarial(
    problem: Problem,
    *,
    loss: Loss = "gan",
    words: Count = 2000,
    axes: Count = 50,
    width: Count = 3,
    batch: Count = 128,
    critic_steps: Count = 1,
    steps: Count = 3000,
    rate: Positive = 0.15,
    orthogonality: Weight = 0.1,
) -> Tensor:
    """One map against one critic, pulled towards a rotation after each step.

    "gan" is the loss of Conneau et al. (2018). The others are Wasserstein losses, whose critic
    is bounded by weight clipping, a gradient penalty, or that penalty and a consistency term.
    A critic's layer has `width` units for each of the principal `axes`; "clipping" needs about
    30, and 3 `critic_steps`. `rate` is high on purpose: with small steps the map only matches the
    covariances, and keeps its wrong signs.
    """
    problem = problem.on_axes(axes)
    source, target = problem.head(words)
    matrix = problem.start()
    critic = ClippedCritics(source, width) if loss == "clipping" else Critic(source, width, loss)
    turn = partial(_turn, critic, (source, target), matrix, batch, critic_steps)
    game = _play(turn, [matrix], [], steps, rate, orthogonality)
    return _best_moment(game, lambda: (source @ matrix, target))


def wasserstein_gan(
    problem: Problem,
    *,
    words: Count = 1000,
    axes: Count = 30,
    starts: Count = 48,
    width: Count = 4,
    batch: Count = 128,
    critic_steps: Count = 3,
    steps: Count = 600,
    rate: Positive = 0.3,
    orthogonality: Weight = 0.1,
) -> Tensor:
    """Many short games against critics with clipped weights (Zhang et al., 2017).

    The map is too rough to use without a `reseed`, and on vectors of a small corpus most games end
    nowhere. The one that a trial of `emdot` takes to the least cost gives the pairs.
    """
    problem = problem.on_axes(axes)
    sides = problem.head(words)
    maps = random_signs(starts, sides[0])
    turn = partial(_turn, ClippedCritics(sides[0], width, starts), sides, maps, batch, critic_steps)
    list(_play(turn, [maps], [], steps, rate, orthogonality))

    def cost_after_trial(pairs: Tensor) -> float:
        return rotate_by_transport(*sides, rotation(*sides, pairs), _TRIAL_ROUNDS)[0]

    return min((problem.pairs_under(each, words) for each in maps.detach()), key=cost_after_trial)


def adversarial_autoencoder(
    problem: Problem,
    *,
    words: Count = 1000,
    axes: Count = 50,
    width: Count = 3,
    batch: Count = 128,
    critic_steps: Count = 1,
    steps: Count = 3000,
    rate: Positive = 0.25,
    orthogonality: Weight = 0.1,
    cycle: Weight = 0.1,
) -> Tensor:
    """Maps both ways between the codes of two linear autoencoders (Mohiuddin and Joty, 2019).

    A code must survive the round trip, and still decode to its word. Each encoder also plays
    against the critic of its own codes.
    """
    problem = problem.on_axes(axes)
    sides, start = problem.head(words), problem.start()
    maps = [start, start.T.clone()]
    # The identity is an exact autoencoder, which saves pre-training one.
    encoders, decoders = ([torch.eye(len(start)).to(start) for _ in sides] for _ in range(2))
    critics = [Critic(side, width, "gan") for side in sides]

    def codes(side: int) -> Tensor:
        return sample(sides[side], batch) @ encoders[side]

    def one_way(own: int, other: int) -> Tensor:
        for _ in range(critic_steps):
            critics[other].learn(codes(other), codes(own) @ maps[own])
        rows = sample(sides[own], batch)
        code = rows @ encoders[own]
        mapped = code @ maps[own]
        returned = mapped @ maps[other]
        fooling = critics[other].cost(mapped, real=True) + critics[own].cost(code, real=False)
        restored = returned @ decoders[own]
        return fooling + cycle * (distance(returned, code) + distance(restored, rows))

    def turn() -> Tensor:
        return one_way(0, 1) + one_way(1, 0)

    game = _play(turn, maps, encoders + decoders, steps, rate, orthogonality)
    return _best_moment(game, lambda: (sides[0] @ encoders[0] @ maps[0], sides[1] @ encoders[1]))
