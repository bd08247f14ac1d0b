"""The forward and the backward LSTM, over packed sentences."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from mlm_clwe.lm.dropout import dropout
from mlm_clwe.lm.precision import product_dtype, without_autocast
from mlm_clwe.lm.settings import ModelSettings

# (factor, output of the function) -> factor * slope, in one pass.
_sigmoid_slope = torch.ops.aten.sigmoid_backward.grad_input
_tanh_slope = torch.ops.aten.tanh_backward.grad_input


class TwoWayLSTM(nn.Module):
    """Two separate stacks. In one bidirectional stack, upper layers would see their targets."""

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.dropout = settings.dropout
        widths = [settings.embedding_size] + [settings.hidden_size] * (settings.layers - 1)
        self.stacks = nn.ModuleList(
            nn.ModuleList(nn.LSTM(width, settings.hidden_size) for width in widths)
            for _ in ("forward", "backward")
        )

    def forward(self, vectors: Tensor, reads: Tensor, sizes: Sequence[int]) -> Tensor:
        """[2, positions, hidden]: each direction's states as it reads `vectors[reads[it]]`."""
        run = run_by_hand if vectors.is_cpu else run_by_library
        states = vectors.expand(2, -1, -1)
        for depth, layers in enumerate(zip(*self.stacks, strict=True)):
            states = run(layers, states, None if depth else reads.long(), sizes)
            states = dropout(states, self.dropout * self.training)
        return states


def run_by_library(
    layers: Sequence[Any], inputs: Tensor, orders: Tensor | None, sizes: Sequence[int]
) -> Tensor:
    """For accelerators. Autocast stays off: it may run cuDNN in fp16, with no loss scaling."""
    states = []
    for direction, (layer, own) in enumerate(zip(layers, inputs.unbind(), strict=True)):
        own = own if orders is None else own.index_select(0, orders[direction])
        start = [own.new_zeros(1, sizes[0], layer.hidden_size)] * 2
        # The layer's own call would move its weights when a graph's stand-ins take their place.
        rest = list(layer.parameters()), True, 1, 0.0, torch.is_grad_enabled(), False
        with without_autocast(own.device):
            if sizes[0] == sizes[-1]:
                grid = own.view(len(sizes), sizes[0], -1)
                states.append(torch.lstm(grid, start, *rest, False)[0].flatten(0, 1))
            else:
                states.append(torch.lstm(own, torch.tensor(sizes), start, *rest)[0])
    return torch.stack(states)


def run_by_hand(
    layers: Sequence[Any], inputs: Tensor, orders: Tensor | None, sizes: Sequence[int]
) -> Tensor:
    """For CPUs, where torch's fused kernel needs padding and multiplies a word anew at each use.

    Every operation serves both directions, as one step of one is too small to share among threads.
    """
    weights = ((e.weight_ih_l0, e.weight_hh_l0, e.bias_ih_l0 + e.bias_hh_l0) for e in layers)
    input_weight, recurrent, bias = map(torch.stack, zip(*weights, strict=True))
    gates = torch.baddbmm(bias[:, None], inputs, input_weight.mT).to(recurrent.dtype)
    if orders is not None:
        orders = (orders + orders.new_tensor([[0], [inputs.shape[1]]])).ravel()
    recurrent = recurrent.to(product_dtype(inputs))
    with torch.autocast("cpu", enabled=False):
        return _Recurrence.apply(gates, orders, recurrent, sizes)


def _rows(values: Tensor, order: Tensor) -> Tensor:
    """`order` counts through one direction's rows and then the other's."""
    return values.flatten(0, 1).index_select(0, order).unflatten(0, (2, -1))


class _Recurrence(torch.autograd.Function):
    """One LSTM layer, given the inputs' share of the gates (input, forget, candidate, output).

    Tensors are [2, positions, width].
    """

    @staticmethod
    def forward(
        ctx: Any, shares: Tensor, order: Tensor | None, weight: Tensor, sizes: Sequence[int]
    ) -> Tensor:
        gates = shares.clone() if order is None else _rows(shares, order)
        cells, squashed, states = (
            gates.new_empty(2, sum(sizes), weight.shape[2]) for _ in range(3)
        )
        transposed, minus_one = weight.mT.contiguous(), gates.new_tensor(-1)
        last_cell = last_state = states.new_zeros(2, sizes[0], weight.shape[2])
        parts = (gates, *gates.chunk(4, 2), cells, squashed, states)
        steps = zip(*(part.split(sizes, 1) for part in parts), strict=True)
        for step, views in enumerate(steps):
            every, input_gate, forget, candidate, output_gate, cell, squash, state = views
            if step:
                every += last_state[:, : sizes[step]].to(weight.dtype).bmm(transposed)
            # tanh(x) is 2 * sigmoid(2 * x) - 1, which torch computes in half the time.
            candidate.add_(candidate)
            every.sigmoid_()
            torch.add(minus_one, candidate, alpha=2, out=candidate)
            last_cell = torch.mul(input_gate, candidate, out=cell).addcmul_(
                forget, last_cell[:, : sizes[step]]
            )
            torch.add(minus_one, torch.add(cell, cell, out=squash).sigmoid_(), alpha=2, out=squash)
            last_state = torch.mul(output_gate, squash, out=state)
        ctx.save_for_backward(gates, cells, squashed, states, weight, order)
        ctx.sizes, ctx.shape = sizes, shares.shape
        return states

    @staticmethod
    def backward(ctx: Any, d_output: Tensor) -> tuple[Tensor, None, Tensor, None]:
        gates, cells, squashed, states, weight, order = ctx.saved_tensors
        sizes, start, positions = ctx.sizes, ctx.sizes[0], gates.shape[1]
        # For each position after the first step, the position one step earlier.
        before = np.arange(start, positions) - np.repeat(sizes[:-1], sizes[1:]).astype(np.int64)
        earlier = torch.from_numpy(np.r_[before, before + positions])

        # Local derivatives need no recurrence, so they are taken for all steps at once.
        input_gate, forget, candidate, output_gate = gates.chunk(4, 2)
        d_gates = torch.empty_like(gates)
        d_input, d_forget, d_candidate, d_output_gate = d_gates.chunk(4, 2)
        _sigmoid_slope(candidate, input_gate, grad_input=d_input)
        d_forget[:, :start] = 0
        _sigmoid_slope(_rows(cells, earlier), forget[:, start:], grad_input=d_forget[:, start:])
        _tanh_slope(input_gate, candidate, grad_input=d_candidate)
        _sigmoid_slope(squashed, output_gate, grad_input=d_output_gate)
        d_cells = _tanh_slope(output_gate, squashed, grad_input=torch.empty_like(cells))

        into_cell = d_gates.unflatten(2, (4, -1))[:, :, :3].movedim(2, 0).split(sizes, 2)
        parts = (d_gates, d_output_gate, d_cells, d_output.clone(), forget)
        steps = list(zip(into_cell, *(part.split(sizes, 1) for part in parts), strict=True))
        for step in reversed(range(len(sizes))):
            d_into_cell, _, d_out, d_cell, d_state, _ = steps[step]
            if step + 1 < len(sizes):
                _, later_gates, _, later_cell, _, later_forget = steps[step + 1]
                d_state[:, : sizes[step + 1]].add_(later_gates.to(weight.dtype).bmm(weight))
                d_cell.mul_(d_state)[:, : sizes[step + 1]].addcmul_(later_cell, later_forget)
            else:
                d_cell.mul_(d_state)
            d_into_cell.mul_(d_cell)
            d_out.mul_(d_state)

        read = _rows(states, earlier).to(weight.dtype)
        d_weight = d_gates[:, start:].to(weight.dtype).mT.bmm(read)
        if order is not None:
            d_shares = d_gates.new_zeros(ctx.shape)
            d_shares.flatten(0, 1).index_add_(0, order, d_gates.flatten(0, 1))
            d_gates = d_shares
        return d_gates, None, d_weight, None
