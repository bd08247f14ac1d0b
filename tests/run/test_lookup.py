import numpy as np
import pytest

from mlm_clwe.run.lookup import best_columns


@pytest.mark.parametrize("width", [3, 700, 20_011])
def test_the_best_columns_are_those_of_a_full_sort(width):
    costs = np.random.default_rng(0).normal(size=(5, width))
    costs[0, -1], costs[1, :2], costs[2, ::2] = -9, -9, np.inf
    expected = np.argsort(costs, kind="stable")[:, :10]
    np.testing.assert_array_equal(best_columns(costs, 10), expected)
    assert best_columns(costs[:0], 10).shape == expected[:0].shape
