import copy

import pytest
import torch
from torch.nn.utils import parameters_to_vector

from mlm_clwe.lm.optimiser import build_optimiser, clip_gradients
from mlm_clwe.lm.settings import OptimiserSettings
from tests.lm.tiny import losses_of, make_model

every_optimiser = pytest.mark.parametrize("name", ["lazy-adamw", "adamw", "sgd"])


def train(model, optimiser, steps, parts=1, limit=5):
    def closure():
        optimiser.zero_grad()
        for _ in range(parts):
            losses_of(model).sum().backward()
        clip_gradients(model.parameters(), limit)

    for step in steps:
        torch.manual_seed(step)
        optimiser.step(closure)
    return parameters_to_vector(model.parameters()).detach()


@every_optimiser
def test_training_lowers_the_loss(name):
    model = make_model()
    before = losses_of(model.eval())
    train(model.train(), build_optimiser(model, OptimiserSettings(name, 0.05)), range(40))
    assert (losses_of(model.eval()) < 0.8 * before).all()


@pytest.mark.parametrize("parts", [1, 2])
def test_sparse_and_dense_gradients_give_one_update(parts):
    results = []
    for is_sparse in (False, True):
        model = make_model()
        optimiser = build_optimiser(model, OptimiserSettings(weight_decay=1))
        model.table.sparse_gradient = is_sparse
        results.append(train(model, optimiser, range(6), parts))
        assert model.table.weight.grad.is_sparse == is_sparse
    torch.testing.assert_close(*results)


@pytest.mark.parametrize("limit", [0.5, 1e6])
def test_clipping_equals_torchs(limit):
    model, plain = make_model(), make_model()
    settings = OptimiserSettings("sgd", learning_rate=1, weight_decay=0)
    result = train(model, build_optimiser(model, settings), [0], limit=limit)
    torch.manual_seed(0)
    losses_of(plain).sum().backward()
    torch.nn.utils.clip_grad_norm_(plain.parameters(), limit)
    torch.testing.assert_close(result, parameters_to_vector(p - p.grad for p in plain.parameters()))


def test_lazy_rows_catch_up_with_adamw_without_momentum():
    # With one dimension, a moment for each row is a moment for each weight.
    model = make_model(embedding_size=1)
    table = model.table.weight
    plain = table.detach().clone().requires_grad_()
    lazy = build_optimiser(
        model, OptimiserSettings(learning_rate=0.01, clip_norm=0, weight_decay=0)
    )
    eager = torch.optim.AdamW([plain], 0.01, betas=(0.0, 0.999), weight_decay=0)
    for _ in range(30):
        table.grad = plain.grad = torch.randn_like(table) * (torch.rand_like(table) < 0.2)
        lazy.step(), eager.step()
    torch.testing.assert_close(table, plain, atol=1e-5, rtol=1e-4)


def test_a_row_pays_the_decay_it_missed_at_its_next_visit():
    model = make_model()
    table, start = model.table.weight, model.table.weight.detach().clone()
    optimiser = build_optimiser(model, OptimiserSettings(learning_rate=0.1, weight_decay=1))
    for step in range(5):
        table.grad = torch.zeros_like(table)
        table.grad[0, 0] = step == 4
        optimiser.step()
    torch.testing.assert_close(table[0, 1:], start[0, 1:] * 0.9**5)
    assert torch.equal(table[1:], start[1:])


@every_optimiser
def test_a_restored_optimiser_goes_on_exactly(name):
    model, restored = make_model(), make_model(1)
    optimiser, second = (build_optimiser(m, OptimiserSettings(name)) for m in (model, restored))
    train(model, optimiser, range(3))
    restored.load_state_dict(model.state_dict())
    second.load_state_dict(copy.deepcopy(optimiser.state_dict()))
    assert torch.equal(train(model, optimiser, [3, 4]), train(restored, second, [3, 4]))
