import csv
import errno
import shutil
import signal

import numpy as np
import pytest
import torch

from mlm_clwe.cli.main import main
from mlm_clwe.errors import ClweError
from mlm_clwe.lm.checkpoint import Checkpoint
from mlm_clwe.pipeline.train import train
from mlm_clwe.run.folder import locked
from mlm_clwe.run.layout import CHECKPOINT, PATHS
from tests.conftest import TINY
from tests.pipeline.callbacks import Crash, callback

# The settings of `trained_run`, with a checkpoint at every review.
OFTEN = TINY | {"stages.anchors": True, "stages.refine": True, "training.checkpoint_minutes": 1e-9}


def saved_step(folder):
    return Checkpoint(folder / CHECKPOINT).progress.step


def assert_resumes_to(expected, pair, folder):
    run = train(pair, folder, settings={"trainer.accelerator": "cpu"}, resume=True)
    assert all(np.array_equal(run[name].matrix, expected[name].matrix) for name in expected)


@pytest.fixture(scope="module")
def crashed(pair, tmp_path_factory):
    folder = tmp_path_factory.mktemp("crashed")
    with pytest.raises(Crash):
        train(pair, folder, settings=OFTEN | callback("Mishap", step=25, kind="crash"))
    assert saved_step(folder) == 20
    return folder


@pytest.fixture
def stopped(crashed, tmp_path):
    """A run that died at step 25 and has since been moved."""
    return shutil.copytree(crashed, tmp_path / "run")


def test_a_crashed_run_resumes_exactly_and_keeps_its_curves(pair, trained_run, stopped):
    (leftover := stopped / "checkpoints/.last.ckpt.1234.partial").touch()
    assert_resumes_to(trained_run, pair, stopped)
    assert not leftover.exists()
    with (stopped / "logs/metrics.csv").open() as file:
        assert [row["step"] for row in csv.DictReader(file) if row["perplexity/aa"]] == ["14", "29"]


@pytest.mark.parametrize(("name", "stop"), [("SIGINT", KeyboardInterrupt), ("SIGTERM", SystemExit)])
def test_a_signal_saves_and_exits(pair, trained_run, stopped, name, stop):
    handler = signal.getsignal(signal.Signals[name])
    settings = {"trainer.accelerator": "cpu", "training.checkpoint_minutes": 60}
    with pytest.raises(stop) as raised:
        train(
            pair, stopped, settings=settings | callback("Mishap", step=22, kind=name), resume=True
        )
    assert name == "SIGINT" or raised.value.code == 143
    assert signal.getsignal(signal.Signals[name]) == handler
    assert saved_step(stopped) == 23
    assert_resumes_to(trained_run, pair, stopped)


@pytest.mark.parametrize(
    "missing",
    [[], ["summary.json"], ["summary.json", "checkpoints", "anchors", "tokens/languages.json"]],
    ids=["finished", "before finishing", "while tokenising"],
)
def test_any_stage_resumes(pair, trained_run, tmp_path, missing):
    folder = shutil.copytree(trained_run.folder, tmp_path / "run")
    for name in missing:
        (folder / name).rename(tmp_path / name.replace("/", "-"))
    assert_resumes_to(trained_run, pair, folder)


def test_a_run_keeps_the_batch_that_its_first_hardware_chose(pair, tmp_path, monkeypatch):
    settings = {name: value for name, value in OFTEN.items() if name != "training.batch_tokens"}
    settings |= {"stages.anchors": False, "stages.refine": False}
    with monkeypatch.context() as patch:
        patch.setattr("mlm_clwe.lm.plan.DEFAULT_BATCH_TOKENS", 32)
        patch.setattr("mlm_clwe.training.batch_scale", lambda *_: 2.0)
        whole = train(pair, tmp_path / "whole", settings=settings)
        with pytest.raises(Crash):
            crash = callback("Mishap", step=25, kind="crash")
            train(pair, tmp_path / "run", settings=settings | crash)
        patch.setattr("mlm_clwe.training.batch_scale", lambda *_: 1.0)
        assert_resumes_to(whole, pair, tmp_path / "run")
    assert whole.summary["training"]["tokens"] == 30 * 2 * 64


def test_only_the_tokens_tell_of_the_users_machine(trained_run, crashed, tmp_path_factory):
    place = tmp_path_factory.getbasetemp().name.encode()
    for folder in (trained_run.folder, crashed):
        files = [path for path in folder.rglob("*") if path.is_file()]
        assert [path for path in files if place in path.read_bytes()] == [folder / PATHS]


def test_changes_are_refused_by_name(pair, stopped, tmp_path):
    before = (stopped / "config.yaml").read_text()
    with pytest.raises(ClweError, match="model.layers was 1 and is now 2"):
        train(pair, stopped, settings={"model.layers": 2}, resume=True)
    with pytest.raises(ClweError, match="the aa corpus has changed"):
        train({"aa": pair["bb"], "bb": pair["aa"]}, stopped, resume=True)
    with pytest.raises(ClweError, match="the languages were aa, bb"):
        train(dict(reversed(pair.items())), stopped, resume=True)
    (tmp_path / "known.tsv").write_text("one\ttwo\n")
    with pytest.raises(ClweError, match="--dictionary"):
        train(pair, stopped, dictionaries={"bb": tmp_path / "known.tsv"}, resume=True)
    assert (stopped / "config.yaml").read_text() == before


def test_fit_goes_on_only_when_asked(stopped, capsys):
    with pytest.raises(SystemExit):
        main(["fit", "--out", str(stopped)])
    assert "--resume" in capsys.readouterr().err
    main(["fit", "--out", str(stopped), "--resume"])
    assert saved_step(stopped) == 30


def test_two_commands_cannot_share_a_run(pair, stopped):
    with locked(stopped), pytest.raises(ClweError, match="another process"):
        train(pair, stopped, resume=True)


def test_a_full_disk_leaves_the_last_checkpoint(pair, trained_run, stopped, monkeypatch):
    def fill_disk(checkpoint, file):
        file.write(b"half a checkpoint")
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(ClweError, match="No space left"):
        patch.setattr(torch, "save", fill_disk)
        train(pair, stopped, resume=True)
    assert [path.name for path in (stopped / "checkpoints").iterdir()] == ["last.ckpt"]
    assert_resumes_to(trained_run, pair, stopped)


@pytest.mark.device
def test_divergence_leaves_the_last_good_checkpoint(pair, stopped):
    with pytest.raises(ClweError, match="diverged at step 30"):
        train(pair, stopped, settings=callback("Mishap", step=24, kind="nan"), resume=True)
    assert saved_step(stopped) == 20


def test_an_unfinished_run_exports_without_being_closed(stopped, tmp_path):
    main(["export", str(stopped), "--out", str(tmp_path / "early")])
    assert (tmp_path / "early/bb.vec").exists()
    assert not (stopped / "summary.json").exists()
