from pathlib import Path

import numpy as np
import pytest
import torch

from mlm_clwe.pipeline.train import train
from tests.conftest import TINY
from tests.pipeline.callbacks import callback

# Each process draws its own dropout masks, so a comparison must do without.
NO_CHANCE = {"model": {"dropout": 0, "embedding_dropout": 0, "negatives": 9}}


@pytest.fixture(scope="module")
def runs(pair, tmp_path_factory):
    """The same run in one process and in two on gloo, with what each process recorded."""
    folder = tmp_path_factory.mktemp("distributed")
    settings = TINY | NO_CHANCE | callback("Recorder", folder=str(folder))
    settings |= {"training.batch_tokens": 32, "trainer.precision": 32}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(Path(__file__).parents[2])  # where the children find the recorder
        one, two = (train(pair, folder / str(n), devices=n, settings=settings) for n in (1, 2))
    records = [torch.load(folder / f"{name}.pt") for name in ("0-of-1", "0-of-2", "1-of-2")]
    return one, two, records


def test_gradients_equal_those_of_one_process_on_the_joined_batch(runs):
    (_, alone), (_, first), (_, second) = runs[2]
    assert all(gradient.any() for gradient in alone.values())
    torch.testing.assert_close(first, alone, atol=1e-6, rtol=1e-4)
    torch.testing.assert_close(second, alone, atol=1e-6, rtol=1e-4)


def test_the_processes_divide_every_step(runs):
    alone, first, second = (np.array(predictions) for predictions, _ in runs[2])
    assert len(alone) == TINY["training.max_steps"]
    assert np.array_equal(alone, first + second)
    assert second.any()


def test_two_processes_give_the_vectors_of_one(runs):
    one, two, _ = runs
    assert (one.summary["processes"], two.summary["processes"]) == (1, 2)
    np.testing.assert_allclose(two["bb"].matrix, one["bb"].matrix, atol=1e-3)
