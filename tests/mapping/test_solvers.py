import pytest
import torch

from mlm_clwe.mapping.methods import SOLVERS
from mlm_clwe.mapping.recipe import load_recipe
from mlm_clwe.mapping.solvers.orthogonal import rotation
from mlm_clwe.retrieval import csls
from mlm_clwe.tensors import choose_device
from tests.mapping.planted import accuracy, planted, true_pairs

SOURCE, TARGET = planted()
PAIRS = true_pairs(150)
VECTOR_SOLVERS = [name for name in SOLVERS if name != "profiles"]


def solve(name, source=SOURCE, target=TARGET, pairs=PAIRS, **options):
    torch.manual_seed(0)
    if "steps" in (SOLVERS[name].__kwdefaults__ or {}):
        options = {"steps": 60} | options
    return SOLVERS[name](source, target, pairs, **options).apply(source, target)


def unseen_accuracy(source, target):
    return accuracy(source[len(PAIRS) :], target[len(PAIRS) :])


@pytest.mark.device
@pytest.mark.parametrize("name", VECTOR_SOLVERS)
def test_each_solver_recovers_a_planted_map(name):
    assert unseen_accuracy(SOURCE, TARGET) < 0.05
    problem = (part.to(choose_device()) for part in (SOURCE, TARGET, PAIRS))
    assert unseen_accuracy(*solve(name, *problem)) > 0.95


@pytest.mark.parametrize("dimensions", [0, 30])
def test_profiles_undo_a_shuffle_of_the_words(dimensions):
    torch.manual_seed(0)
    counts, order = torch.randn(60, 60), torch.randperm(60)
    shuffled = counts[order][:, order] + 0.1 * torch.randn(60, 60)
    pairs = torch.stack([order, torch.arange(60)], 1)[:40]
    source, target = solve("profiles", counts, shuffled, pairs, dimensions=dimensions)
    assert source.shape[1] == (dimensions or 40)
    assert accuracy(counts[order], shuffled) < 0.2 and accuracy(source[order], target) == 1


@pytest.mark.parametrize("name", VECTOR_SOLVERS)
def test_a_rank_deficient_seed_gives_finite_vectors(name):
    source, target = planted(words=60, dimensions=64)
    source[0] = 0
    options = {"steps": 5} if "steps" in (SOLVERS[name].__kwdefaults__ or {}) else {}
    for mapped in solve(name, source, target, true_pairs(4), **options):
        assert mapped.isfinite().all() and mapped[1:].any(1).all()


@pytest.mark.parametrize(
    "name", ["least-squares", "multistep", "middle", "soft-orthogonal", "max-margin", "network"]
)
def test_free_maps_fit_a_stretch_that_no_rotation_fits(name):
    stretched = csls.unit_tensor(TARGET * torch.logspace(0, -3, 16))
    baseline = unseen_accuracy(*solve("procrustes", target=stretched))
    assert unseen_accuracy(*solve(name, target=stretched)) > baseline + 0.05


def test_the_network_fits_a_bend_that_no_linear_map_fits():
    bent = TARGET + 0.7 * TARGET.abs().roll(1, 1)
    errors = [
        torch.dist(*(side[150:] for side in solve(name, target=bent, **options)))
        for name, options in (("least-squares", {}), ("network", {"steps": 200, "decay": 1e-4}))
    ]
    assert errors[1] < 0.6 * errors[0]


def test_noise_aware_ignores_wrong_pairs():
    noisy = torch.stack(
        [torch.arange(100), torch.cat([torch.arange(50), torch.arange(200, 250)])], 1
    )
    errors = [torch.dist(*solve(name, pairs=noisy)) for name in ("procrustes", "noise-aware")]
    assert errors[1] < 0.4 * errors[0]


@pytest.mark.parametrize("spectral", [False, True])
def test_rcsls_raises_the_csls_score_of_the_pairs(spectral):
    source, target = planted(noise=0.15)

    def score(mapped):
        penalties = sum(csls.penalties(mapped, target))
        return (2 * (mapped * target).sum(1) - penalties)[: len(PAIRS)].mean()

    mapped, _ = solve("rcsls", source, target, steps=20, spectral=spectral)
    assert score(mapped) > score(source @ rotation(source, target, PAIRS)) + 0.001
    stretch = torch.linalg.matrix_norm(torch.linalg.lstsq(source, mapped).solution, 2)
    assert (stretch < 1.001) == spectral


def test_geomm_is_the_minimum_of_its_loss():
    x, z = SOURCE[:40], TARGET[:40]
    product = torch.zeros(16, 16, requires_grad=True)
    optimiser = torch.optim.LBFGS([product], max_iter=200, line_search_fn="strong_wolfe")

    def loss():
        optimiser.zero_grad()
        value = (x @ product @ z.T - torch.eye(40)).square().sum() + 2 * product.square().sum()
        value.backward()
        return value

    optimiser.step(loss)
    source, target = solve("geomm", pairs=true_pairs(40), ridge=2.0)
    expected = SOURCE @ (product / torch.linalg.matrix_norm(product, 2)).detach() @ TARGET.T
    torch.testing.assert_close(source @ target.T, expected, atol=5e-3, rtol=0)


@pytest.mark.parametrize("name", ["mikolov", "shigeto", "zhang"])
def test_the_classics_are_settings_of_the_multistep_framework(name):
    source, target = planted(noise=0.1)
    expected = {
        "mikolov": lambda: solve("least-squares", source, target),
        "shigeto": lambda: solve("least-squares", target, source)[::-1],
        "zhang": lambda: solve("procrustes", source, target),
    }[name]()
    found = load_recipe(name).solver(source, target, PAIRS).apply(source, target)
    torch.testing.assert_close(found[0] @ found[1].T, expected[0] @ expected[1].T)


def test_cca_leaves_uncorrelated_directions_of_unit_variance():
    source, target = (side[: len(PAIRS)] for side in solve("cca", share=0.5))
    torch.testing.assert_close(source.T @ source, torch.eye(8), atol=1e-4, rtol=0)
    cross = source.T @ target
    torch.testing.assert_close(cross, cross.diag().diag(), atol=1e-4, rtol=0)
