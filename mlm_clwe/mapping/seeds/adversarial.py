"""Seeds from a map that learns to fool a critic."""

from collections.abc import Callable, Sequence
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, dropout, leaky_relu

from mlm_clwe.evaluation.diagnostics import alignment_score
from mlm_clwe.mapping.descent import counted, distance, sample
from mlm_clwe.mapping.induction import induce
from mlm_clwe.mapping.seeds.problem import Problem

Loss = Literal["gan", "clipping", "penalty", "consistency"]

_BETAS = (0.5, 0.9)
_CRITIC_RATE = 1e-3
_SMOOTHING = 0.1
_DROPOUT = 0.1
_CLIP = 0.1
_GRADIENT_PENALTY = 10.0
_CONSISTENCY = 2.0
_CHECKS = 20
_SLOW = 0.02  # the autoencoders' share of the rate: the maps need codes that hold still


class _Critic(nn.Module):
    """Tells real vectors from mapped ones: a classifier for "gan", else a Wasserstein critic."""

    def __init__(self, example: Tensor, width: int, loss: Loss) -> None:
        super().__init__()
        inputs, hidden = example.shape[1], width * example.shape[1]
        self.loss, self.scale = loss, inputs**0.5  # gives unit vectors entries of size 1
        self.first, self.last = nn.Linear(inputs, hidden), nn.Linear(hidden, 1)
        # With clipped weights, a second layer makes the critic too weak to steer the map.
        self.second = nn.Linear(hidden, hidden) if loss == "gan" else None
        self.to(example.device)
        self.optimiser = torch.optim.Adam(self.parameters(), _CRITIC_RATE, _BETAS, fused=True)

    def forward(self, rows: Tensor, noisy: bool = False) -> tuple[Tensor, Tensor]:
        """Scores, higher for real vectors, and the features behind them."""
        if self.second is None:
            features = dropout(self.first(rows * self.scale).relu(), _DROPOUT, noisy)
        else:
            hidden = leaky_relu(self.first(dropout(rows * self.scale, _DROPOUT, noisy)), 0.2)
            features = leaky_relu(self.second(hidden), 0.2)
        return self.last(features)[:, 0], features

    def cost(self, rows: Tensor, real: bool, noisy: bool = False) -> Tensor:
        """What it costs to call these rows real, or mapped."""
        scores = self(rows, noisy)[0]
        if self.loss != "gan":
            return -scores.mean() if real else scores.mean()
        label = torch.full_like(scores, 1 - _SMOOTHING if real else _SMOOTHING)
        return binary_cross_entropy_with_logits(scores, label)

    def _gradient_penalty(self, real: Tensor, mapped: Tensor) -> Tensor:
        between = real.lerp(mapped, torch.rand_like(real[:, :1])).requires_grad_()
        (slopes,) = torch.autograd.grad(self(between)[0].sum(), between, create_graph=True)
        return (slopes.norm(dim=1) / self.scale - 1).square().mean()

    def _inconsistency(self, real: Tensor) -> Tensor:
        (one, one_features), (two, two_features) = self(real, True), self(real, True)
        return (one - two).square().mean() + 0.1 * (one_features - two_features).square().mean()

    def learn(self, real: Tensor, mapped: Tensor) -> None:
        real, mapped, noisy = real.detach(), mapped.detach(), self.loss == "gan"
        loss = self.cost(real, True, noisy) + self.cost(mapped, False, noisy)
        if self.loss in ("penalty", "consistency"):
            loss = loss + _GRADIENT_PENALTY * self._gradient_penalty(real, mapped)
        if self.loss == "consistency":
            loss = loss + _CONSISTENCY * self._inconsistency(real)
        self.optimiser.zero_grad()
        loss.backward()
        self.optimiser.step()
        if self.loss == "clipping":
            for weights in self.parameters():
                weights.data.clamp_(-_CLIP, _CLIP)


def _play(
    turn: Callable[[], Tensor],
    spaces: Callable[[], tuple[Tensor, Tensor]],
    maps: Sequence[Tensor],
    others: Sequence[Tensor],
    steps: int,
    rate: float,
    orthogonality: float,
) -> Tensor:
    """Train `maps`, and slowly `others`, on the loss of each `turn`; the critics learn in it.

    The game does not converge, so the pairs come from the moment when `spaces` agreed best.
    """
    best, kept = -torch.inf, spaces()
    rate /= len(maps[0]) ** 0.5  # the size of a rotation's entries
    weights = [part.requires_grad_() for part in (*maps, *others)]
    optimiser = torch.optim.Adam([{"params": maps}, {"params": others}], 0, _BETAS, fused=True)
    for step in counted(steps, "Adversarial training"):
        for group, share in zip(optimiser.param_groups, (1, _SLOW), strict=True):
            group["lr"] = share * rate * min(1, 4 * (1 - step / steps))
        optimiser.zero_grad()
        turn().backward(inputs=weights)
        optimiser.step()
        with torch.no_grad():
            for matrix in weights:
                matrix += orthogonality * (matrix - matrix @ matrix.T @ matrix)
            if (steps - 1 - step) % max(1, steps // _CHECKS) == 0:
                current = spaces()
                if (score := alignment_score(*current)) > best:
                    best, kept = score, current
    return induce(*kept).pairs


def adversarial(
    problem: Problem,
    *,
    loss: Loss = "gan",
    words: int = 2000,
    width: int = 3,
    batch: int = 128,
    critic_steps: int = 1,
    steps: int = 3000,
    rate: float = 0.15,
    orthogonality: float = 0.1,
) -> Tensor:
    """One map against one critic, pulled towards a rotation after each step.

    "gan" is the loss of Conneau et al. (2018). The others are Wasserstein losses, whose critic
    is bounded by weight clipping, a gradient penalty, or that penalty and a consistency term.
    A critic's layer has `width` units for each dimension. `rate` is high on purpose: with
    small steps the map only matches the covariances, and keeps its wrong signs.
    """
    source, target = problem.head(words)
    matrix, critic = problem.start(), _Critic(source, width, loss)

    def turn() -> Tensor:
        for _ in range(critic_steps):
            critic.learn(sample(target, batch), sample(source, batch) @ matrix)
        return critic.cost(sample(source, batch) @ matrix, real=True)

    return _play(turn, lambda: (source @ matrix, target), [matrix], [], steps, rate, orthogonality)


def adversarial_autoencoder(
    problem: Problem,
    *,
    words: int = 1000,
    width: int = 3,
    batch: int = 128,
    critic_steps: int = 1,
    steps: int = 3000,
    rate: float = 0.25,
    orthogonality: float = 0.1,
    cycle: float = 0.1,
) -> Tensor:
    """Maps both ways between the codes of two linear autoencoders (Mohiuddin and Joty, 2019).

    A code must survive the round trip, and still decode to its word. Each encoder also plays
    against the critic of its own codes.
    """
    sides, start = problem.head(words), problem.start()
    maps = [start, start.T.clone()]
    # The identity is an exact autoencoder, which saves pre-training one.
    encoders, decoders = ([torch.eye(len(start)).to(start) for _ in sides] for _ in range(2))
    critics = [_Critic(side, width, "gan") for side in sides]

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

    return _play(
        lambda: one_way(0, 1) + one_way(1, 0),
        lambda: (sides[0] @ encoders[0] @ maps[0], sides[1] @ encoders[1]),
        maps,
        encoders + decoders,
        steps,
        rate,
        orthogonality,
    )
