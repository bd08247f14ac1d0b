"""What format 1 wrote, on synthetic text, must open in every later release. Never regenerate it."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

import mlm_clwe as clwe
from mlm_clwe.lm.checkpoint import KEY

STORED = Path(__file__).with_name("format-1")


@pytest.fixture
def stored(tmp_path):
    return Path(shutil.copytree(STORED, tmp_path / "stored"))


def test_a_run_opens_and_translates(stored):
    run = clwe.load(stored / "train")
    written = clwe.read_vectors(stored / "train" / "vectors" / "aa.vec")
    assert list(run["aa"].words) == list(written.words)
    np.testing.assert_allclose(run["aa"].matrix, written.matrix, atol=1e-5)
    assert run.translate(".", "aa", "bb")[0].target == "."
    assert 0 < clwe.load(stored / "align").translate(".")[0].confidence < 1


def test_a_checkpoint_gives_its_vectors_again(stored, tmp_path):
    clwe.export(stored / "train" / "checkpoints" / "last.ckpt", tmp_path / "out", refine=False)
    again = clwe.read_vectors(tmp_path / "out" / "bb.vec")
    np.testing.assert_allclose(again.matrix, clwe.read_vectors(stored / "bb.vec").matrix, atol=1e-5)


def test_a_saved_alignment_maps_as_it_did(stored):
    run = clwe.load(stored / "align")
    mapped = clwe.apply_alignment(run, "bb", clwe.read_vectors(stored / "bb.vec"))
    np.testing.assert_allclose(mapped.matrix, run["bb"].matrix, atol=1e-4)


def test_a_newer_format_is_refused_by_name(stored, tmp_path):
    path = stored / "train" / "checkpoints" / "last.ckpt"
    checkpoint = torch.load(path, weights_only=True)
    checkpoint[KEY]["format_version"] = 99
    torch.save(checkpoint, path)
    with pytest.raises(clwe.ClweError, match="format 99"):
        clwe.export(path, tmp_path / "out")

    summary = stored / "train" / "summary.json"
    summary.write_text(json.dumps(json.loads(summary.read_text("utf-8")) | {"format_version": 99}))
    with pytest.raises(clwe.ClweError, match="format 99"):
        clwe.load(stored / "train")


def test_a_checkpoint_loads_as_a_lightning_module(stored):
    model = clwe.JointLanguageModel.load_from_checkpoint(stored / "train/checkpoints/last.ckpt")
    expected = clwe.read_vectors(stored / "bb.vec").matrix
    np.testing.assert_allclose(model.embeddings()[1].matrix, expected, atol=1e-5)


def resumed(stored, name):
    """A stopped run's vectors as it stopped, as it ends now, and as format 1 ended it."""
    shutil.copytree(stored / "train" / "tokens", stored / name / "tokens")
    _, start = clwe.export(stored / name / "checkpoints/last.ckpt", refine=False)
    texts = {language: stored / f"{language}.txt" for language in ("aa", "bb")}
    settings = {"trainer.precision": 32, "trainer.accelerator": "cpu"}
    run = clwe.train(texts, stored / name, settings=settings, resume=True)
    assert run.summary["training"]["steps"] == 130
    return start.matrix, run["bb"].matrix, clwe.read_vectors(stored / f"{name}-bb.vec").matrix


def test_a_stopped_run_without_random_draws_ends_where_it_would_have(stored):
    np.testing.assert_allclose(*resumed(stored, "steady")[1:], atol=2e-3)


def test_a_stopped_run_with_random_draws_goes_the_same_way(stored):
    start, end, expected = resumed(stored, "stopped")
    assert np.linalg.norm(end - expected) < 0.7 * np.linalg.norm(start - expected)
