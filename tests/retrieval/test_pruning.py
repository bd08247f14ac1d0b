import logging
import re

import numpy as np
import pytest
import torch

from mlm_clwe.retrieval import cells, pruning, rules, topk
from mlm_clwe.retrieval.settings import RetrievalSettings
from mlm_clwe.retrieval.spelling import spelling_similarity
from mlm_clwe.tensors import choose_device
from tests.retrieval.test_csls import assert_best, dense_csls, random_rows
from tests.retrieval.test_rules import named

SOURCE, TARGET = random_rows(1500, 0), random_rows(1300, 1)


@pytest.fixture(autouse=True)
def small_cells(monkeypatch):
    """With short lists, which some queries must draw up again."""
    monkeypatch.setattr(cells, "CELL", 40)
    monkeypatch.setattr(cells, "_SCORES", 2000)
    monkeypatch.setattr(pruning, "_SPARE", 0)


@pytest.mark.device
@pytest.mark.parametrize("queries", [0, 20, 900])
@pytest.mark.parametrize(("k", "neighbours"), [(1, 10), (10, 10), (3, 200)])
def test_search_is_exact_with_and_without_floors(queries, k, neighbours):
    sides = (rows.to(choose_device()) for rows in (SOURCE[:queries], SOURCE, TARGET))
    found = pruning.search(*sides, k, neighbours)
    assert_best(found, dense_csls(SOURCE, TARGET, neighbours)[:queries], k)


def test_twins_and_zero_vectors_leave_it_exact(monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: 3)
    source, target = SOURCE[:30].repeat(50, 1), TARGET.clone()
    source[40:700] = target[5:900] = 0
    scores = dense_csls(source, target)
    scores[:, 5:900] = -torch.inf
    assert_best(pruning.search(source[:30], source, target, 5), scores[:30], 5)


def test_spelling_follows_the_queries_that_are_searched_again():
    source, target, rows = named(SOURCE), named(TARGET), np.arange(0, 1500, 15)
    bonus = spelling_similarity([source.words[row] for row in rows], target.words)
    found = rules.retrieve(rows, source, target, 2, RetrievalSettings(spelling=0.2))
    assert_best(found, dense_csls(SOURCE, TARGET)[rows] + 0.4 * bonus, 2)


def test_approximate_search_keeps_the_first_answer_for_a_fraction_of_the_work(monkeypatch, caplog):
    measured = []

    def counting_top_k(left, right, *rest):
        measured.append(len(left) * (right is SOURCE))
        return topk.top_k(left, right, *rest)

    monkeypatch.setattr(pruning, "top_k", counting_top_k)
    exact = pruning.search(SOURCE[:30], SOURCE, TARGET, 10).indices
    work = sum(measured)
    with caplog.at_level(logging.INFO, "mlm_clwe"):
        found = pruning.search(SOURCE[:30], SOURCE, TARGET, 10, approximate=True).indices
    assert 4 * (sum(measured) - work) < work < len(TARGET) / 3
    assert torch.equal(found[:, 0], exact[:, 0])
    assert (found[:, :, None] == exact[:, None]).any(2).float().mean() > 0.85
    assert 50 < float(re.search(r"([\d.]+)%", caplog.text)[1]) < 100


def test_a_small_approximate_search_is_exact():
    source = SOURCE[:100]
    found = pruning.search(source[:5], source, TARGET, 10, approximate=True)
    assert_best(found, dense_csls(source, TARGET)[:5], 10)
