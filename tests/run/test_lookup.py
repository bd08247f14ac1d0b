import numpy as np
import pytest
import torch

from mlm_clwe.embeddings import Embeddings, unit_rows
from mlm_clwe.run import lookup
from mlm_clwe.run.lookup import best_columns
from mlm_clwe.run.neighbourhoods import find_neighbourhoods


@pytest.mark.parametrize("width", [3, 700, 20_011])
def test_the_best_columns_are_those_of_a_full_sort(width):
    costs = np.random.default_rng(0).normal(size=(5, width))
    costs[0, -1], costs[1, :2], costs[2, ::2] = -9, -9, np.inf
    expected = np.argsort(costs, kind="stable")[:, :10]
    np.testing.assert_array_equal(best_columns(costs, 10), expected)
    assert best_columns(costs[:0], 10).shape == expected[:0].shape


def test_threads_do_not_change_a_search(monkeypatch):
    rng = np.random.default_rng(0)
    source, target = (
        Embeddings("xx", list(map(str, range(300))), rng.normal(size=(300, 8))) for _ in range(2)
    )
    target.matrix[3] = 0
    around, _ = find_neighbourhoods(source, target, torch.device("cpu"))
    found = []
    for threads in (1, 3):
        monkeypatch.setattr(lookup, "blas_threads", lambda threads=threads: threads)
        found.append(
            lookup.search(unit_rows(source.matrix), np.arange(300), target.matrix, around, 300)
        )
    np.testing.assert_array_equal(found[0].rows[:, :5], found[1].rows[:, :5])
    cosines = unit_rows(source.matrix) @ unit_rows(target.matrix).T
    np.testing.assert_allclose(
        found[1].cosines, np.take_along_axis(cosines, found[1].rows, 1), atol=1e-5
    )
