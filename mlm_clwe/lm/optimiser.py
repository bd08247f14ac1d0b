"""The optimisers, of which one makes a large word table cheap, and clipping."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor
from torch.optim import SGD, AdamW, Optimizer

from mlm_clwe.lm.network import MultilingualLM
from mlm_clwe.lm.settings import OptimiserSettings


def build_optimiser(
    model: MultilingualLM, settings: OptimiserSettings, others: Iterable[Tensor] = ()
) -> Optimizer:
    """The optimiser for `model`, and for any `others` of a subclass's parameters.

    Where it can, it switches the word table to sparse gradients. MPS needs dense ones; the update
    is the same either way.
    """
    table = model.table.weight
    model.table.sparse_gradient = settings.name == "lazy-adamw" and not table.is_mps
    if model.table.sparse_gradient and table.requires_grad:
        _keep_coalesced(table)
    network = [each for each in model.parameters() if each is not table]
    groups: list[dict[str, Any]] = [{"params": [*network, *others]}, {"params": [table]}]
    rate, decay = settings.learning_rate, settings.weight_decay
    if settings.name == "sgd":
        return SGD(groups, rate, weight_decay=decay)
    kind = AdamW if settings.name == "adamw" else LazyAdamW
    return kind(groups, rate, weight_decay=decay, fused=not table.is_meta)


def _keep_coalesced(table: Tensor) -> None:
    """Autograd forgets that a gradient's rows are distinct, and finding out would stall a GPU."""
    is_coalesced = False

    def note(gradient: Tensor) -> None:
        nonlocal is_coalesced
        is_coalesced = table.grad is None and gradient.is_sparse and gradient.is_coalesced()

    def restore(weight: Any) -> None:
        if is_coalesced:
            weight.grad._coalesced_(True)

    table.register_hook(note)
    table.register_post_accumulate_grad_hook(restore)


@torch.no_grad()
def clip_gradients(parameters: Iterable[Tensor], limit: float, by_value: bool = False) -> None:
    """A `limit` of 0 is none. torch's own clipping refuses sparse gradients."""
    gradients = [_values(each) for each in parameters if each.grad is not None]
    if limit and by_value:
        for gradient in gradients:
            gradient.clamp_(-limit, limit)
    elif limit:
        scale = (limit / torch.nn.utils.get_total_norm(gradients)).clamp(max=1)
        if not scale.is_cpu or scale < 1:  # Elsewhere, asking would stall the device.
            torch._foreach_mul_(gradients, scale)


def _values(parameter: Any) -> Tensor:
    """The stored entries of a gradient; a sparse one is first given distinct rows."""
    if not parameter.grad.is_sparse:
        return parameter.grad
    parameter.grad = parameter.grad.coalesce()
    return parameter.grad._values()


class LazyAdamW(AdamW):
    """AdamW for the network. For the table, a variant that visits only rows with a gradient.

    The variant has no momentum and one second moment for each row. The decay that a row's moment
    and weights missed is made up at its next visit, so a rare word moves as far as under AdamW.
    """

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        (table,) = self.param_groups[-1]["params"]
        gradient, table.grad = table.grad, None
        super().step()
        table.grad = gradient
        if gradient is not None:
            self._update_rows(table, self.param_groups[-1])
        return loss

    @torch.no_grad()
    def _update_rows(self, table: Any, group: dict[str, Any]) -> None:
        if table.grad.is_sparse:
            values, rows = _values(table), table.grad._indices()[0]
        else:
            rows = table.grad.norm(dim=1).nonzero()[:, 0]
            values = table.grad.index_select(0, rows)

        state = self.state[table]
        if not state:
            state["step"] = table.new_zeros(())
            state["moment"], state["visited"] = table.new_zeros(2, len(table))
        step, beta = state["step"].add_(1), group["betas"][1]
        missed = step - state["visited"][rows]
        energy = values.norm(dim=1).square_() / table.shape[1]
        moment = state["moment"][rows] * beta**missed + (1 - beta) * energy
        state["moment"][rows], state["visited"][rows] = moment, step
        sizes = group["lr"] / ((moment / (1 - beta**step)).sqrt_() + group["eps"])

        weights = table.index_select(0, rows)
        if group["weight_decay"]:
            weights *= ((1 - group["lr"] * group["weight_decay"]) ** missed)[:, None]
        table.index_copy_(0, rows, weights.addcmul_(values, sizes[:, None], value=-1))
