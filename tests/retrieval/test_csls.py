import pytest
import torch

from mlm_clwe.errors import ClweError
from mlm_clwe.retrieval import csls, pruning, threads, topk
from mlm_clwe.tensors import choose_device


def random_rows(count, seed, dimensions=12):
    rows = torch.randn(count, dimensions, generator=torch.Generator().manual_seed(seed))
    return csls.unit_tensor(rows + 0.5)  # off centre, so that some words are hubs


def dense_csls(source, target, neighbours=10):
    cosines = source @ target.T
    rows = cosines.topk(min(neighbours, len(target)), dim=1).values.mean(1)
    columns = cosines.topk(min(neighbours, len(source)), dim=0).values.mean(0)
    return 2 * cosines - rows[:, None] - columns


def assert_best(found, scores, k):
    expected = scores.topk(min(k, scores.shape[1]))
    torch.testing.assert_close(found.scores.cpu(), expected.values)
    torch.testing.assert_close(scores.gather(1, found.indices.cpu()), expected.values)


@pytest.mark.device
@pytest.mark.parametrize("tile", [7, 32, 100, 4096])
@pytest.mark.parametrize("k", [1, 10, 500])
def test_blocked_csls_equals_the_dense_formula(monkeypatch, tile, k):
    monkeypatch.setattr(topk, "TILE", tile)
    source, target = random_rows(131, 0), random_rows(157, 1)
    device = choose_device()
    forward, backward = csls.search_both(source.to(device), target.to(device), k)
    assert_best(forward, dense_csls(source, target), k)
    assert_best(backward, dense_csls(source, target).T, k)


@pytest.mark.parametrize("sources", [3, 400])
def test_zero_vectors_never_win(sources):
    source = random_rows(sources, 0).abs()
    target = -random_rows(6, 1).abs()  # every true cosine is below a zero vector's
    target[[0, 4]] = 0
    found = pruning.search(source[:3], source, target, k=10)
    assert found.indices.sort().values.tolist() == [[1, 2, 3, 5]] * 3
    assert found.scores.isfinite().all()
    forward, backward = csls.search_both(source, target)
    assert target[forward.indices].any(-1).all()
    assert backward.scores[[0, 4]].isneginf().all()


def test_large_products_are_shared_between_threads(monkeypatch):
    monkeypatch.setattr(topk, "_LARGE_PRODUCT", 1)
    monkeypatch.setattr(topk, "TILE", 200)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 3)
    left, right = random_rows(450, 0).requires_grad_(), random_rows(600, 1)[::2]
    before = threads.blas_threads()
    forward, backward = topk.top_k_both(left, right, 3)
    assert_best(forward, left @ right.T, 3)
    assert_best(backward, right @ left.T, 3)
    assert_best(topk.top_k(left, right, 3), left @ right.T, 3)
    assert threads.blas_threads() == before


def test_a_missing_device_is_a_clear_error():
    for name in ("abacus", "cuda:99"):
        with pytest.raises(ClweError, match=name):
            choose_device(name)
