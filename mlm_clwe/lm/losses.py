"""The dense part of a step: from its word vectors to each language's loss."""

import torch
from torch import Tensor, nn

from mlm_clwe.lm.bags import other_words
from mlm_clwe.lm.recurrent import TwoWayLSTM
from mlm_clwe.lm.settings import ModelSettings
from mlm_clwe.lm.softmax import linear_cross_entropy
from mlm_clwe.lm.step import Layout, Packed, Softmax


class Losses(nn.Module):
    """Its work follows from its arguments' shapes alone, so a CUDA graph can hold all of it."""

    def __init__(self, lstm: TwoWayLSTM, projection: nn.Module, settings: ModelSettings) -> None:
        super().__init__()
        self.lstm, self.projection, self._settings = lstm, projection, settings

    def forward(
        self, vectors: Tensor, biases: Tensor, packed: Packed, sizes: tuple[int, ...]
    ) -> Tensor:
        inputs, reads, softmaxes = Layout.unpacked(packed)
        # Each gathering from `vectors` would cost the backward pass a copy of them all.
        wanted = [inputs, *(s.classes for s in softmaxes), *(s.members for s in softmaxes)]
        read, *gathered = _gather(vectors, wanted)
        states = self.lstm(read, reads.view(2, -1), sizes).flatten(0, 1)
        parts = (
            softmaxes,
            _gather(states, [each.positions for each in softmaxes]),
            gathered[: len(softmaxes)],
            biases.split([len(each.classes) for each in softmaxes]),
            gathered[len(softmaxes) :],
        )
        return torch.stack([self._loss(*own, sizes[0]) for own in zip(*parts, strict=True)])

    def _loss(
        self,
        softmax: Softmax,
        states: Tensor,
        classes: Tensor,
        bias: Tensor,
        members: Tensor,
        sentences: int,
    ) -> Tensor:
        settings, outputs = self._settings, classes
        if isinstance(self.projection, nn.Linear):
            # (states @ P.T) @ classes.T is states @ (classes @ P).T, so project the fewer.
            if len(classes) < len(states) and states.shape[1] <= classes.shape[1]:
                outputs = classes @ self.projection.weight
            else:
                states = self.projection(states)
        shifts = softmax.corrections
        loss = linear_cross_entropy(states, outputs, bias, softmax.targets, shifts, softmax.weights)
        if not (settings.bag_weight and self.lstm.training):
            return loss
        bags = other_words(members, softmax.bags, 1 + sentences, settings.bag_length_power)
        # Thinning flattens the frequencies to about their square root.
        flatter, weights = bias.detach() / 2, settings.bag_weight * (softmax.bags > 0).to(bias)
        return loss + linear_cross_entropy(
            bags, classes, flatter, softmax.bag_targets, shifts, weights
        )


def _gather(rows: Tensor, groups: list[Tensor]) -> tuple[Tensor, ...]:
    return rows.index_select(0, torch.cat(groups).long()).split([len(each) for each in groups])
