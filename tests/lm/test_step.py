"""A step's fixed shapes, its shares for several processes, and its CUDA graphs."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.nn.utils import parameters_to_vector

from mlm_clwe.lm.network import MultilingualLM
from mlm_clwe.lm.optimiser import build_optimiser
from mlm_clwe.lm.settings import OptimiserSettings
from mlm_clwe.lm.step import rounded_up
from mlm_clwe.lm.trial import take_step
from tests.lm.tiny import BATCH, VARIANTS, VOCABULARIES, collate, make_model, pad

every_variant = pytest.mark.parametrize("changes", VARIANTS.values(), ids=VARIANTS)
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="graphs need a CUDA GPU")
STEADY = {"dropout": 0, "embedding_dropout": 0}
OTHER = [pad([[2, 1, 5, 5, 0], [9, 3], [4, 4]]), pad([[3], [2, 7, 8, 1, 1, 5]])]
LONGER = [pad([[1, 2, 3] * 4]), pad([[0, 1]])]


def outcome(model, batches, **options):
    """The losses, and the gradient that they leave one after the other."""
    model.zero_grad()
    losses = []
    for number, batch in enumerate(batches):
        torch.manual_seed(number)
        losses.append(model(collate(model, batch, **options)._replace(is_shared=False)))
        (losses[-1] @ losses[-1].new_tensor([0.5, 2.0])).backward()
    return torch.stack(losses), parameters_to_vector(each.grad for each in model.parameters())


def test_sizes_are_rounded_up_to_few():
    sizes = np.array([rounded_up(size) for size in range(1, 65)])
    assert (sizes >= np.arange(1, 65)).all()
    assert sorted(set(sizes)) == [8, 12, 16, 24, 32, 48, 64]


@every_variant
def test_padding_gives_other_text_the_same_shapes_and_changes_no_result(changes):
    model = make_model(**changes | STEADY)
    for is_fixed in (False, True):
        steps = [collate(model, batch, is_fixed=is_fixed) for batch in (BATCH, OTHER)]
        assert len({(step.layout.lengths, step.sizes) for step in steps}) == 2 - is_fixed
    torch.testing.assert_close(outcome(model, [BATCH], is_fixed=True), outcome(model, [BATCH]))


@every_variant
@pytest.mark.parametrize("is_fixed", [False, True])
def test_the_shares_of_a_step_add_up_to_it_though_some_get_no_sentence(changes, is_fixed):
    model = make_model(**changes | STEADY)
    shares = [outcome(model, [BATCH], share=(rank, 4), is_fixed=is_fixed) for rank in range(4)]
    assert [bool(losses.any()) for losses, _ in shares] == [True, True, True, False]
    torch.testing.assert_close(tuple(map(sum, zip(*shares, strict=True))), outcome(model, [BATCH]))


def test_processes_exchange_no_more_for_a_larger_vocabulary(monkeypatch):
    sent = []
    monkeypatch.setattr(torch.distributed, "get_world_size", lambda: 2)
    monkeypatch.setattr(torch.distributed, "all_reduce", lambda numbers: sent.append(len(numbers)))
    for size in (100, 10_000):
        words = {"words": list(map(str, range(size))), "counts": np.ones(size, int), "size": size}
        vocabularies = [replace(each, **words) for each in VOCABULARIES]
        model = MultilingualLM(vocabularies, make_model(subwords="none").settings)
        model(collate(model, share=(0, 2), is_fixed=True)).sum().backward()
    assert len(sent) == 2 and sent[0] == sent[1] < 1000


@every_variant
@pytest.mark.parametrize("name", ["lazy-adamw", "adamw", "sgd"])
def test_a_whole_step_never_asks_the_device_for_a_value(changes, name):
    """The meta device has shapes and no values, so whatever would wait for a GPU fails on it."""
    model = make_model(**changes).to("meta")
    optimiser = build_optimiser(model, OptimiserSettings(name))
    take_step(model, optimiser, collate(model, is_fixed=True), clip_norm=5)
    assert all(each.grad.is_meta for each in model.parameters())
    assert model.table.weight.grad.is_sparse == (name == "lazy-adamw")


def stand_in_graph(function, kept, **_):
    """Like a CUDA graph, it reads the tensors that it was made with and reuses its gradients."""
    learnt = [each for each in kept if each.requires_grad]
    gradients = [torch.empty_like(each) for each in learnt]

    class Graphed(torch.autograd.Function):
        @staticmethod
        def forward(ctx, *given):
            for own, each in zip(kept, given, strict=True):
                own.data.copy_(each)
            with torch.enable_grad():
                Graphed.losses = function(*kept)
            return Graphed.losses.detach()

        @staticmethod
        def backward(ctx, slopes):
            torch._foreach_copy_(gradients, torch.autograd.grad(Graphed.losses, learnt, slopes))
            found = iter(gradients)
            return tuple(next(found).detach() if each.requires_grad else None for each in kept)

    return Graphed.apply


@pytest.fixture
def graph_device(monkeypatch):
    if torch.cuda.is_available():
        return "cuda"
    monkeypatch.setattr(torch.Tensor, "is_cuda", True)
    monkeypatch.setattr(torch.cuda, "graph_pool_handle", tuple)
    monkeypatch.setattr(torch.cuda, "make_graphed_callables", stand_in_graph)
    return "cpu"


@pytest.mark.device
@every_variant
def test_graphs_give_the_plain_losses_and_accumulate_the_gradients(changes, graph_device):
    batches = [BATCH, OTHER, LONGER, BATCH]
    expected = outcome(make_model(**changes | STEADY), batches)
    model = make_model(**changes | STEADY).to(graph_device)
    found = outcome(model, batches, is_fixed=True)
    torch.testing.assert_close(found, expected, check_device=False, atol=0.05, rtol=0.01)
    assert len(model.replay.graphs) == 2


@pytest.mark.device
def test_two_passes_forward_before_one_backward_keep_their_own_gradients(graph_device):
    found = []
    for is_fixed in (False, True):
        model = make_model(**STEADY).to(graph_device)
        steps = [collate(model, batch, is_fixed=is_fixed) for batch in (BATCH, OTHER)]
        sum(model(step).sum() for step in steps).backward()
        found.append(parameters_to_vector(each.grad for each in model.parameters()))
    torch.testing.assert_close(*found, atol=0.05, rtol=0.01)


@needs_cuda
@pytest.mark.device
def test_a_replay_draws_new_dropout_follows_the_weights_and_never_waits():
    model = make_model(embedding_dropout=0).cuda()
    step, optimiser = collate(model, is_fixed=True), build_optimiser(model, OptimiserSettings())
    losses = []
    for _ in range(2):
        losses.append(model(step).sum())
        losses[-1].backward()
    take_step(model, optimiser, step, clip_norm=5)
    torch.cuda.set_sync_debug_mode("error")
    try:
        for _ in range(30):
            take_step(model, optimiser, collate(model, is_fixed=True), clip_norm=5)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert model(step).sum() < 0.9 * losses[0] != 0.9 * losses[1]
