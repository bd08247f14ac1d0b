import numpy as np
import ot
import pytest
import torch
from scipy.optimize import linear_sum_assignment

from mlm_clwe.embeddings import Embeddings
from mlm_clwe.errors import ClweError
from mlm_clwe.retrieval import rules, topk
from mlm_clwe.retrieval.settings import RULES, RetrievalSettings
from tests.retrieval.test_csls import dense_csls, random_rows

SOURCE, TARGET = random_rows(40, 0), random_rows(40, 1)
COSINES = SOURCE @ TARGET.T
ROWS = np.arange(0, 40, 2)


def named(matrix, words=None):
    return Embeddings("xx", words or [f"w{row}" for row in range(len(matrix))], matrix.numpy())


def best(source=SOURCE, target=TARGET, k=1, **options):
    return rules.retrieve(ROWS, named(source), named(target), k, RetrievalSettings(**options))


def dense_plan():
    weights = torch.full((40,), 1 / 40)
    return ot.sinkhorn(weights, weights, 1 - COSINES, 0.1, stopThr=1e-6)


DENSE = {
    "nn": lambda: COSINES,
    "csls": lambda: dense_csls(SOURCE, TARGET),
    "inverted-softmax": lambda: (COSINES / 0.1).softmax(0),
    "corrected-rank": lambda: COSINES - (-COSINES).argsort(0).argsort(0),
    "transport": dense_plan,
    "hubless": dense_plan,
}


@pytest.mark.device
@pytest.mark.parametrize("rule", DENSE)
def test_each_rule_equals_its_dense_formula(monkeypatch, rule):
    monkeypatch.setattr(topk, "TILE", 16)
    monkeypatch.setattr(rules, "TILE", 32)
    found = best(k=2, rule=rule, temperature=0.1)
    assert torch.equal(found.indices, DENSE[rule]()[ROWS].topk(2).indices)


def test_hubless_search_ends_with_every_target_equally_preferred():
    def most_mass(rule):
        settings = RetrievalSettings(rule, temperature=0.01)
        found = rules.retrieve(range(40), named(SOURCE), named(TARGET), 40, settings)
        chances = (found.scores / 0.01).softmax(1)
        return np.bincount(found.indices.ravel(), chances.ravel()).max()

    assert most_mass("hubless") < 1.1 < most_mass("inverted-softmax") < most_mass("nn")


def test_assignment_is_the_best_one_to_one_matching():
    _, partners = linear_sum_assignment(dense_csls(SOURCE, TARGET), maximize=True)
    assert best(rule="assignment").indices[:, 0].tolist() == partners[ROWS].tolist()


@pytest.mark.parametrize("rule", RULES)
def test_zero_vectors_neither_win_nor_match(rule):
    source, target = SOURCE.abs(), -TARGET[:5].abs()
    source[0] = target[1] = 0
    found = best(source, target, k=10, rule=rule)
    assert found.indices.sort().values.tolist() == [[0, 2, 3, 4]] * len(ROWS)
    assert found.scores[0].isneginf().all() and found.scores[1:].isfinite().all()


@pytest.mark.parametrize("rule", ["nn", "csls"])
def test_spelling_decides_a_close_call(rule):
    source = named(torch.tensor([[1.0, 0], [0, 1]]), ["nation", "and"])
    target = named(torch.tensor([[1.0, 0.1], [1, 0.3]]), ["pays", "nación"])
    for spelling, winner in ((0.0, 0), (0.3, 1)):
        settings = RetrievalSettings(rule, spelling=spelling)
        assert rules.retrieve([0], source, target, 1, settings).indices.item() == winner


def test_different_dimensions_are_both_named():
    with pytest.raises(ClweError, match="12 dimensions .* 5"):
        best(target=TARGET[:, :5])
