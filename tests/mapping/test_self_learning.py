import pytest
import torch

from mlm_clwe.mapping.induction import induce
from mlm_clwe.mapping.normalise import normalise
from mlm_clwe.mapping.self_learning import refine_spaces, self_learn
from mlm_clwe.mapping.settings import SelfLearningSettings
from mlm_clwe.mapping.solvers.orthogonal import procrustes
from mlm_clwe.mapping.steps import apply_steps
from mlm_clwe.retrieval import csls
from mlm_clwe.tensors import choose_device
from tests.mapping.planted import accuracy, planted, true_pairs


@pytest.mark.device
@pytest.mark.parametrize(
    "options",
    [
        {"matching": "mutual"},
        {"matching": "union", "keep": 0.1},
        {"matching": "forward", "neighbours": 0},
        {"matching": "transport"},
        {"matching": "assignment", "neighbours": 0},
    ],
)
def test_the_loop_grows_a_seed_that_is_too_small(options):
    torch.manual_seed(0)
    source, target, seed = (part.to(choose_device()) for part in (*planted(), true_pairs(8)))
    assert accuracy(*procrustes(source, target, seed).apply(source, target)) < 0.6
    settings = SelfLearningSettings(words=250, first_words=80, **options)
    pairs = self_learn(source, target, seed, settings).pairs
    assert pairs.max() == 249
    assert accuracy(*procrustes(source, target, pairs).apply(source, target)) > 0.98


def test_the_axes_double_until_the_loop_ends_on_all_of_them():
    torch.manual_seed(0)
    source, target = planted(dimensions=30)
    widths = []

    def solver(x, z, pairs):
        widths.append(x.shape[1])
        return procrustes(x, z, pairs)

    settings = SelfLearningSettings(first_axes=10)
    pairs = self_learn(source, target, true_pairs(50), settings, solver).pairs
    assert list(dict.fromkeys(widths)) == [10, 20, 30]
    assert torch.equal(pairs, true_pairs(300))


def test_refining_leaves_the_hub_and_turns_the_others():
    hub, near = planted(turn=1.2)
    _, far = planted(turn=1.4)
    assert max(accuracy(hub, near), accuracy(hub, far)) < 0.95
    refined = refine_spaces([hub, near, far], SelfLearningSettings())
    assert refined[0] is hub
    assert min(accuracy(hub, refined[1]), accuracy(refined[1], refined[2])) > 0.98


def test_short_lists_choose_what_exact_csls_chooses():
    source, target = planted(noise=0.2, turn=0.3)
    exact = csls.search_both(source, target)[0]
    found = induce(source, target, "forward")
    assert torch.equal(found.pairs[:, 1], exact.indices[:, 0])


def test_dropout_keeps_the_best_match_at_its_rate():
    torch.manual_seed(0)
    pairs = induce(*planted(words=1000, turn=0), "forward", keep=0.2).pairs
    assert (pairs[:, 0] == pairs[:, 1]).float().mean() == pytest.approx(0.2, abs=0.04)


def test_zero_vectors_stay_zero_and_are_never_paired():
    source, target = planted(turn=0)
    source[3] = target[5] = 0
    pairs = induce(normalise(source)[0], normalise(target)[0], "union").pairs
    assert 3 not in pairs[:, 0] and 5 not in pairs[:, 1]
    assert len(pairs) == 2 * 299


def test_iterative_normalisation_centres_unit_rows_and_can_be_replayed():
    rows = planted()[0] + 0.3
    normalised, steps = normalise(rows, ["iterative"])
    torch.testing.assert_close(normalised.norm(dim=1), torch.ones(len(rows)))
    assert normalised.mean(0).norm() < 1e-4 < normalise(rows)[0].mean(0).norm()
    torch.testing.assert_close(apply_steps(steps, rows[:5]), normalised[:5])


def test_drop_removes_the_strongest_directions_and_no_others():
    rows = planted(dimensions=40)[0] * torch.tensor([30, 20, *[1] * 38])
    left = torch.linalg.svdvals(normalise(rows, ["drop"])[0])
    expected = torch.cat([torch.linalg.svdvals(rows)[2:], torch.zeros(2)])
    torch.testing.assert_close(left, expected, atol=1e-3, rtol=0)


def test_an_assignment_gives_a_hub_to_one_word_only():
    source, target = planted(noise=0.25, turn=0.3)
    nearest, assigned = (
        induce(source, target, m, neighbours=0).pairs for m in ("forward", "assignment")
    )
    assert len(nearest[:, 1].unique()) < len(assigned[:, 1].unique()) == len(assigned)
    right = [int((pairs[:, 0] == pairs[:, 1]).sum()) for pairs in (nearest, assigned)]
    assert right[1] > right[0]
