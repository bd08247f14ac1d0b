"""The forward and the backward LSTM, over packed sentences."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from mlm_clwe.lm.dropout import dropout
from mlm_clwe.lm.precision import add_product, product_dtype, without_autocast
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

    def forward(self, vectors: Tensor, reads: Tensor, sizes: Sequence[int]) -> list[Tensor]:
        """Each direction's states, [positions, hidden], as it reads `vectors[reads[direction]]`."""
        run = run_by_hand if vectors.is_cpu else run_by_library

        def read(direction: int) -> Tensor:
            states, order = vectors, reads[direction].long()
            for depth, layer in enumerate(self.stacks[direction].children()):
                states = run(layer, states, None if depth else order, sizes)
                states = dropout(states, self.dropout * self.training)
            return states

        if not (vectors.is_cuda and torch.cuda.is_current_stream_capturing()):
            return [read(0), read(1)]
        # One direction leaves most of a GPU idle, so a graph runs them side by side.
        main, side = torch.cuda.current_stream(), _side_stream(vectors.device)
        side.wait_stream(main)
        with torch.cuda.stream(side):
            backward = read(1)
        forward = read(0)
        main.wait_stream(side)
        return [forward, backward]


@cache
def _side_stream(device: torch.device) -> torch.cuda.Stream:
    return torch.cuda.Stream(device, priority=-1)  # from another pool than the capturing stream


def run_by_library(
    layer: Any, inputs: Tensor, order: Tensor | None, sizes: Sequence[int]
) -> Tensor:
    """For accelerators. Autocast stays off: it may run cuDNN in fp16, with no loss scaling."""
    inputs = inputs if order is None else inputs.index_select(0, order)
    start = [inputs.new_zeros(1, sizes[0], layer.hidden_size)] * 2
    # The layer's own call would move its weights when a graph's stand-ins take their place.
    rest = list(layer.parameters()), True, 1, 0.0, torch.is_grad_enabled(), False
    with without_autocast(inputs.device):
        if sizes[0] == sizes[-1]:
            grid = inputs.view(len(sizes), sizes[0], -1)
            return torch.lstm(grid, start, *rest, False)[0].flatten(0, 1)
        return torch.lstm(inputs, torch.tensor(sizes), start, *rest)[0]


def run_by_hand(layer: Any, inputs: Tensor, order: Tensor | None, sizes: Sequence[int]) -> Tensor:
    """For CPUs, where torch's fused kernel needs padding and multiplies a word anew at each use."""
    gates = functional.linear(inputs, layer.weight_ih_l0, layer.bias_ih_l0 + layer.bias_hh_l0)
    recurrent = layer.weight_hh_l0.to(product_dtype(inputs))
    with torch.autocast("cpu", enabled=False):
        return _Recurrence.apply(gates.to(layer.weight_hh_l0.dtype), order, recurrent, sizes)


class _Recurrence(torch.autograd.Function):
    """One LSTM layer, given the inputs' share of the gates (input, forget, candidate, output)."""

    @staticmethod
    def forward(
        ctx: Any, shares: Tensor, order: Tensor | None, weight: Tensor, sizes: Sequence[int]
    ) -> Tensor:
        gates = shares.clone() if order is None else shares.index_select(0, order)
        cells, squashed, states = (gates.new_empty(len(gates), weight.shape[1]) for _ in range(3))
        transposed, minus_one = weight.T, gates.new_tensor(-1)
        last_cell = last_state = states.new_zeros(sizes[0], weight.shape[1])
        parts = (gates, *gates.chunk(4, 1), cells, squashed, states)
        steps = zip(*(part.split(sizes) for part in parts), strict=True)
        for step, views in enumerate(steps):
            every, input_gate, forget, candidate, output_gate, cell, squash, state = views
            if step:
                add_product(every, last_state[: sizes[step]], transposed)
            # tanh(x) is 2 * sigmoid(2 * x) - 1, which torch computes in half the time.
            candidate.add_(candidate)
            every.sigmoid_()
            torch.add(minus_one, candidate, alpha=2, out=candidate)
            last_cell = torch.mul(input_gate, candidate, out=cell).addcmul_(
                forget, last_cell[: sizes[step]]
            )
            torch.add(minus_one, torch.add(cell, cell, out=squash).sigmoid_(), alpha=2, out=squash)
            last_state = torch.mul(output_gate, squash, out=state)
        ctx.save_for_backward(gates, cells, squashed, states, weight, order)
        ctx.sizes, ctx.shape = sizes, shares.shape
        return states

    @staticmethod
    def backward(ctx: Any, d_output: Tensor) -> tuple[Tensor, None, Tensor, None]:
        gates, cells, squashed, states, weight, order = ctx.saved_tensors
        sizes, start = ctx.sizes, ctx.sizes[0]
        # For each position after the first step, the position one step earlier.
        earlier = torch.from_numpy(
            np.arange(start, len(gates)) - np.repeat(sizes[:-1], sizes[1:]).astype(np.int64)
        )

        # Local derivatives need no recurrence, so they are taken for all steps at once.
        input_gate, forget, candidate, output_gate = gates.chunk(4, 1)
        d_gates = torch.empty_like(gates)
        d_input, d_forget, d_candidate, d_output_gate = d_gates.chunk(4, 1)
        _sigmoid_slope(candidate, input_gate, grad_input=d_input)
        d_forget[:start] = 0
        _sigmoid_slope(cells.index_select(0, earlier), forget[start:], grad_input=d_forget[start:])
        _tanh_slope(input_gate, candidate, grad_input=d_candidate)
        _sigmoid_slope(squashed, output_gate, grad_input=d_output_gate)
        d_cells = _tanh_slope(output_gate, squashed, grad_input=torch.empty_like(cells))

        into_cell = d_gates.unflatten(1, (4, -1))[:, :3].transpose(0, 1).split(sizes, 1)
        parts = (d_gates, d_output_gate, d_cells, d_output.clone(), forget)
        steps = list(zip(into_cell, *(part.split(sizes) for part in parts), strict=True))
        for step in reversed(range(len(sizes))):
            d_into_cell, _, d_out, d_cell, d_state, _ = steps[step]
            if step + 1 < len(sizes):
                _, later_gates, _, later_cell, _, later_forget = steps[step + 1]
                add_product(d_state[: sizes[step + 1]], later_gates, weight)
                d_cell.mul_(d_state)[: sizes[step + 1]].addcmul_(later_cell, later_forget)
            else:
                d_cell.mul_(d_state)
            d_into_cell.mul_(d_cell)
            d_out.mul_(d_state)

        read = states.index_select(0, earlier).to(weight.dtype)
        d_weight = d_gates[start:].to(weight.dtype).T @ read
        if order is not None:
            d_gates = d_gates.new_zeros(ctx.shape).index_add_(0, order, d_gates)
        return d_gates, None, d_weight, None
