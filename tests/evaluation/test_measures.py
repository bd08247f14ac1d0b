import numpy as np
import pytest
import torch
from scipy.stats import binomtest, special_ortho_group

from mlm_clwe.embeddings import Embeddings
from mlm_clwe.errors import ClweError
from mlm_clwe.evaluation.geometry import (
    earth_movers_distance,
    geometry,
    gromov_hausdorff_distance,
    hubness,
)
from mlm_clwe.evaluation.similarity import word_similarity
from mlm_clwe.evaluation.statistics import bootstrap_interval, paired_p_value
from mlm_clwe.retrieval.alignment_score import alignment_score
from tests.evaluation.planted import numbered_pair, write_pairs
from tests.evaluation.test_translation import ENGLISH, GERMAN


def test_bootstrap_agrees_with_the_normal_interval():
    hits = np.arange(1000) < 300
    half = 100 * 1.96 * np.sqrt(0.3 * 0.7 / 1000)
    assert bootstrap_interval(hits) == pytest.approx([30 - half, 30 + half], abs=0.2)


def test_paired_test_agrees_with_the_exact_sign_test():
    first = np.array([1] * 30 + [0] * 15 + [1] * 100, dtype=bool)
    second = np.array([0] * 30 + [1] * 15 + [1] * 100, dtype=bool)
    assert paired_p_value(first, second) == pytest.approx(binomtest(30, 45).pvalue, abs=0.005)
    assert paired_p_value(first, first) == 1


def test_alignment_score_rewards_alignment_and_not_collapse():
    source, near = (torch.from_numpy(side.matrix) for side in numbered_pair(200, noise=0.2))
    unrelated = torch.from_numpy(numbered_pair(200, 0, seed=1)[0].matrix)
    assert alignment_score(source, near) > 0.95
    assert alignment_score(source + 100, unrelated + 100) < 0.6


def test_a_rotation_keeps_the_graph_and_moves_the_mass():
    source, noisy = numbered_pair(150, noise=2)
    turned = source.matrix @ special_ortho_group.rvs(24, random_state=0)
    same, rotated = (
        geometry(source, source),
        geometry(source, Embeddings("bb", noisy.words, turned)),
    )
    assert (same["earth_movers_distance"], same["mutual_neighbours"]) == (0, 100)
    assert (
        rotated["eigenvector_similarity"] == 0 < geometry(source, noisy)["eigenvector_similarity"]
    )
    assert rotated["earth_movers_distance"] > 0.5


def test_a_close_pair_is_told_from_a_distant_one():
    source, near = numbered_pair(150, noise=0.1)
    clustered = source.matrix + 2 * source.matrix[np.arange(150) % 5]
    close, distant = (
        geometry(source, near),
        geometry(source, Embeddings("bb", near.words, clustered)),
    )
    assert 3 * close["gromov_hausdorff_distance"] < distant["gromov_hausdorff_distance"]
    assert close["modularity"] < 0 < distant["modularity"]
    apart = geometry(source, Embeddings("bb", near.words, near.matrix + 3))
    assert apart["modularity"] > 0.9


def test_a_short_lived_cluster_is_matched_with_the_diagonal():
    left, right = torch.tensor([[0.0], [10], [14]]), torch.tensor([[0.0], [9], [9.5]])
    assert gromov_hausdorff_distance(left, right) == pytest.approx(4 / 2)


def test_earth_movers_distance_takes_the_cheapest_plan():
    left, right = torch.tensor([[0.0], [10.0]]), torch.tensor([[11.0], [3.0]])
    assert earth_movers_distance(left, right) == pytest.approx(2)


def test_hubness_is_the_skewness_of_neighbour_counts():
    assert hubness(torch.arange(4)[:, None], 4) == 0
    assert hubness(torch.zeros(4, 1, dtype=torch.long), 4) == pytest.approx(2 / np.sqrt(3))


def test_word_similarity(tmp_path):
    rows = [("word1", "word2", "score"), ("Dog", "hund", "9,5"), ("dog", "köter", 4)]
    rows += [("dog", "katze", 6), ("dog", "maus", 1), ("fish", "maus", 2)]
    scores = word_similarity(ENGLISH, GERMAN, write_pairs(tmp_path / "rated.tsv", rows))
    assert scores == {"spearman": 0.8, "pairs": 4, "coverage": 80}
    headed = [("id", "Rating", "Word 1", "Word 2", "POS")]
    headed += [(n, rating, *words, "N") for n, (*words, rating) in enumerate(rows[1:])]
    assert word_similarity(ENGLISH, GERMAN, write_pairs(tmp_path / "more.tsv", headed)) == scores
    with pytest.raises(ClweError, match="line 7: no number as the rating"):
        word_similarity(ENGLISH, GERMAN, write_pairs(tmp_path / "nan", [*rows, ("a", "b", "NaN")]))
    with pytest.raises(ClweError, match="line 1: no number as the rating"):
        word_similarity(ENGLISH, GERMAN, write_pairs(tmp_path / "bare.tsv", [("dog", "hund")]))
