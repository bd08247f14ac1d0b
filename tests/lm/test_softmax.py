import numpy as np
import pytest
import torch
from torch.nn import functional

from mlm_clwe.lm import softmax
from mlm_clwe.lm.softmax import NegativeSampler, linear_cross_entropy
from tests.lm.tiny import losses_of, make_model

ONES = torch.ones(600, dtype=torch.float64)


def problem(scale=1.0):
    torch.manual_seed(0)
    shapes = [(600, 5), (9, 5), (9,)]
    leaves = [
        (scale * torch.randn(shape, dtype=torch.float64)).requires_grad_() for shape in shapes
    ]
    return leaves, torch.randint(9, (600,))


def assert_same_function(fused, plain, leaves):
    torch.testing.assert_close(fused, plain)
    torch.testing.assert_close(*(torch.autograd.grad(3 * loss, leaves) for loss in (fused, plain)))


@pytest.mark.parametrize("block", [1, 10**6])
@pytest.mark.parametrize("scale", [1.0, 5.0])
def test_fused_loss_equals_cross_entropy(monkeypatch, block, scale):
    monkeypatch.setattr(softmax, "CPU_BLOCK", block)
    leaves, targets = problem(scale)
    plain = functional.cross_entropy(functional.linear(*leaves), targets, reduction="sum")
    assert_same_function(
        linear_cross_entropy(*leaves, targets, torch.zeros(9), ONES), plain, leaves
    )


def test_huge_logits_keep_their_gradient_and_a_finite_loss():
    leaves, targets = problem(30.0)
    plain = functional.cross_entropy(functional.linear(*leaves), targets, reduction="sum")
    fused = linear_cross_entropy(*leaves, targets, torch.zeros(9), ONES)
    assert 100 * len(targets) < fused <= plain
    torch.testing.assert_close(*(torch.autograd.grad(loss, leaves) for loss in (fused, plain)))


@pytest.mark.parametrize("negatives", [1, 4])
def test_sampled_loss_corrects_the_negatives_but_not_the_target(negatives):
    leaves, targets = problem()
    corrections = torch.rand(negatives, dtype=torch.float64)
    shift = functional.pad(corrections, (0, 9 - negatives), value=-torch.inf)
    logits = functional.linear(*leaves) + torch.where(functional.one_hot(targets) == 1, 0, shift)
    plain = functional.cross_entropy(logits, targets, reduction="sum")
    assert_same_function(linear_cross_entropy(*leaves, targets, corrections, ONES), plain, leaves)


@pytest.mark.parametrize("negatives", [1, 10, 29])
def test_each_class_weighs_one_on_average(negatives):
    random = np.random.default_rng(0)
    sampler = NegativeSampler(np.r_[1000 // np.arange(1, 30), 900], negatives, 0.75)
    weights = np.zeros(30)
    for _ in range(5000):
        classes, corrections = sampler.draw(random)
        assert len(classes) == negatives
        weights[classes] += np.exp(corrections) / 5000
    np.testing.assert_allclose(weights, 1, atol=0.4 if negatives == 1 else 0.1)


def test_sampling_is_for_training_and_approximates_the_full_loss():
    model = make_model(dropout=0, embedding_dropout=0, anchor_rate=0, bag_weight=0, negatives=8)
    with torch.no_grad():
        sampled = torch.stack([losses_of(model) for _ in range(30)])
        full = losses_of(model.eval())
    assert sampled.std(0).min() > 0
    torch.testing.assert_close(sampled.mean(0), full, rtol=0.02, atol=0)
