"""The opponents in adversarial training."""

from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, dropout, leaky_relu

Loss = Literal["gan", "clipping", "penalty", "consistency"]

BETAS = (0.5, 0.9)
_RATE, _CLIPPED_RATE = 3e-3, 1e-3
_SMOOTHING = 0.1
_DROPOUT = 0.1
_CLIP = 0.1
_GRADIENT_PENALTY = 0.3  # at the usual 10, the critic stays too smooth to steer the map
_CONSISTENCY = 2.0


class Critic(nn.Module):
    """Tells real vectors from mapped ones: a classifier for "gan", else a Wasserstein critic."""

    def __init__(self, example: Tensor, width: int, loss: Loss) -> None:
        super().__init__()
        inputs, hidden = example.shape[1], width * example.shape[1]
        self.loss, self.scale = loss, inputs**0.5  # gives unit vectors entries of size 1
        self.first, self.last = nn.Linear(inputs, hidden), nn.Linear(hidden, 1)
        self.second = nn.Linear(hidden, hidden)
        self.to(example.device)
        self.optimiser = torch.optim.Adam(self.parameters(), _RATE, BETAS, fused=True)

    def forward(self, rows: Tensor, noisy: bool = False) -> tuple[Tensor, Tensor]:
        """Scores, higher for real vectors, and the features behind them."""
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


class ClippedCritics:
    """Wasserstein critics bounded by weight clipping, one for each of several games at once.

    Each has one hidden layer: with clipped weights, a second leaves it too weak to steer the map.
    """

    def __init__(self, example: Tensor, width: int, games: int = 1) -> None:
        inputs, hidden = example.shape[1], width * example.shape[1]
        self.scale = inputs**0.5
        self.weights = [
            example.new_empty(games, *shape).uniform_(-_CLIP, _CLIP).requires_grad_()
            for shape in ((inputs, hidden), (1, hidden), (hidden, 1))
        ]
        self.optimiser = torch.optim.Adam(self.weights, _CLIPPED_RATE, BETAS, fused=True)

    def cost(self, rows: Tensor, real: bool) -> Tensor:
        """Summed over the games, which share `rows` or each have their own."""
        first, bias, last = self.weights
        hidden = bias.baddbmm((rows * self.scale).expand(len(first), -1, -1), first).relu_()
        score = (hidden.mean(1, keepdim=True) @ last).sum()
        return -score if real else score

    def learn(self, real: Tensor, mapped: Tensor) -> None:
        self.optimiser.zero_grad()
        (self.cost(real.detach(), True) + self.cost(mapped.detach(), False)).backward()
        self.optimiser.step()
        for weights in self.weights:
            weights.data.clamp_(-_CLIP, _CLIP)
