"""Each seed method alone, with no self-learning, on a target whose rows are shuffled."""

from dataclasses import replace

import pytest
import torch

from mlm_clwe.mapping.methods import SEEDS
from mlm_clwe.mapping.normalise import normalise
from mlm_clwe.mapping.seeds import transport
from mlm_clwe.mapping.seeds.problem import Problem
from mlm_clwe.mapping.solvers.orthogonal import nearest_orthogonal, procrustes
from mlm_clwe.tensors import choose_device
from tests.mapping.planted import accuracy, planted, true_pairs

GAME = {"width": 8, "batch": 200, "critic_steps": 2, "steps": 300, "rate": 0.02}
# The searches that are local start about 75 degrees away, the others from any rotation.
LOCAL = [
    ("adversarial", GAME | {"loss": "gan"}),
    ("adversarial", GAME | {"loss": "clipping", "width": 30, "critic_steps": 3, "rate": 0.1}),
    ("adversarial", GAME | {"loss": "penalty"}),
    ("adversarial", GAME | {"loss": "consistency"}),
    ("adversarial-autoencoder", GAME),
    ("emdot", {}),
    ("sinkhorn", {"steps": 100, "rate": 0.03}),
    ("density-matching", {"steps": 150, "rate": 0.03}),
]
GLOBAL = [
    ("sorted-similarities", {}),
    ("icp", {"rounds": 5}),
    ("gromov-wasserstein", {"starts": 4}),
    ("wasserstein-procrustes", {"steps": 60, "convex_entropy": 2.0}),
]
ORDER = torch.randperm(200, generator=torch.Generator().manual_seed(0))


def shuffled_problem(turn, source_words=(), target_words=()):
    spaces = planted(len(ORDER), dimensions=8, noise=0.01, turn=turn, clusters=6)
    source, target = (normalise(rows.to(choose_device()))[0] for rows in spaces)
    return Problem(source, target[ORDER], source_words, target_words)


def recovered(problem, pairs):
    source, target = procrustes(problem.source, problem.target, pairs).apply(
        problem.source, problem.target
    )
    return accuracy(source[ORDER], target)


@pytest.mark.device
@pytest.mark.parametrize(
    ("name", "options", "turn"),
    [(*case, 1.3) for case in LOCAL] + [(*case, None) for case in GLOBAL],
    ids=[options.get("loss", name) for name, options in LOCAL + GLOBAL],
)
def test_each_search_recovers_a_planted_map(name, options, turn):
    torch.manual_seed(0)
    problem = shuffled_problem(turn)
    with_identity = SEEDS["shared"](problem)
    assert recovered(problem, with_identity) < 0.3
    assert recovered(problem, SEEDS[name](problem, **options)) > 0.9


def test_the_best_of_several_games_starts_emdot_where_chance_does_not():
    torch.manual_seed(0)
    problem = shuffled_problem(None)
    played = SEEDS["wasserstein-gan"](problem, starts=8, steps=150)
    by_chance = torch.randint(len(ORDER), played.shape).to(played)
    found = (SEEDS["emdot"](replace(problem, pairs=pairs)) for pairs in (played, by_chance))
    good, bad = (recovered(problem, pairs) for pairs in found)
    assert good > 0.9 and bad < 0.3


def test_gromov_wasserstein_outgrows_a_misleading_uniform_start():
    torch.manual_seed(0)
    spaces = planted(len(ORDER), dimensions=12, noise=0.01)
    source, target = (normalise(rows)[0] for rows in spaces)
    # The uniform plan leads one mean to the other, so this one is turned round.
    problem = Problem(source - 2 * source.mean(0), target[ORDER], (), ())
    alone, among_many = (
        recovered(problem, SEEDS["gromov-wasserstein"](problem, first_axes=8, starts=starts))
        for starts in (1, 64)
    )
    assert alone < 0.3 and among_many > 0.9


def test_gromov_wasserstein_keeps_a_right_map_in_many_dimensions():
    torch.manual_seed(0)
    rows, spread = torch.randn(500, 100), torch.arange(1.0, 101) ** -0.25
    x, z = (torch.nn.functional.normalize(r * spread) for r in (rows, rows + torch.randn(500, 100)))
    entropy = transport.gromov_wasserstein.__kwdefaults__["entropy"]
    matrix = nearest_orthogonal(transport._keep_distances(x, z, torch.eye(100), entropy, 40))
    assert ((x @ matrix @ z.T).argmax(1) == torch.arange(500)).float().mean() > 0.9


@pytest.mark.parametrize("has_pairs", [True, False])
def test_a_search_widens_from_few_words_and_axes_to_all(has_pairs):
    source, target = planted(turn=0.1)
    problem = Problem(source, target, (), (), true_pairs(40) if has_pairs else None)
    shapes = []

    def stay(x, z, start):
        shapes.append(x.shape)
        return start

    pairs = problem.widen(stay, 50, 1000, 8)
    assert shapes == [(50, 8), (100, 16), (200, 16), (300, 16)]
    assert pairs.equal(true_pairs(300))


def test_shared_recovers_a_small_turn():
    problem = shuffled_problem(0.5)
    assert accuracy(problem.source[ORDER], problem.target) < 0.9
    assert recovered(problem, SEEDS["shared"](problem)) > 0.95


def test_sorted_profiles_match_rows_whatever_the_order_of_their_columns():
    torch.manual_seed(0)
    counts = torch.randn(200, 200).exp()
    target = counts[ORDER][:, ORDER] + 0.01 * torch.randn(200, 200)
    pairs = SEEDS["sorted-profiles"](Problem(counts, target, (), ()))
    assert (pairs[:, 0] == ORDER[pairs[:, 1]]).float().mean() > 0.95


NUMERALS = [(word, word) for word in ("1", "2", "10", "42", "100", "1999", "2000", "٣")]
SAME = [("paris", "paris"), (",", ",")]
COGNATES = [
    *[
        ("national", "nacional"),
        ("problem", "problema"),
        ("music", "musica"),
        ("family", "familia"),
    ],
    *[("president", "presidente"), ("animal", "animales"), ("person", "persona")],
]
UNLIKE = [("dog", "perro"), ("pan", "pan2"), ("house", "casa")]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("numerals", NUMERALS),
        ("identical", NUMERALS + SAME),
        ("cognates", NUMERALS[5:7] + SAME[:1] + COGNATES),
    ],
)
def test_spelling_seeds_find_their_pairs_and_the_map(name, expected):
    words = NUMERALS + SAME + COGNATES + UNLIKE
    words += [(f"s{chr(0x430 + n)}", f"t{chr(0x1200 + n)}") for n in range(200 - len(words))]
    source_words, target_words = [s for s, _ in words], [words[row][1] for row in ORDER]
    problem = shuffled_problem(None, source_words, target_words)
    pairs = SEEDS[name](problem)
    assert [(source_words[s], target_words[t]) for s, t in pairs.tolist()] == expected
    assert recovered(problem, pairs) > 0.9
