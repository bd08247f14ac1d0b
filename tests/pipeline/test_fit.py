"""What a user of Lightning CLI expects of `fit`."""

import shutil

import numpy as np
import pytest

import mlm_clwe as clwe
from mlm_clwe.cli.main import main
from mlm_clwe.lm.checkpoint import Checkpoint
from mlm_clwe.run.layout import CHECKPOINT
from tests.conftest import TINY
from tests.pipeline.test_train import metrics

EVERY_TEN_STEPS = (
    "--trainer.callbacks=[{class_path: ModelCheckpoint, "
    "init_args: {filename: '{step}', every_n_train_steps: 10, save_top_k: -1}}]"
)


class Frozen(clwe.JointLanguageModel):
    def __init__(self, *given, factor: float = 1.0, **named):
        super().__init__(*given, **named)
        self.factor = factor

    def training_step(self, batch, index):
        return self.factor * super().training_step(batch, index)


@pytest.fixture
def fit(pair):
    def run(out, *more):
        options = [f"--{name}={value}" for name, value in TINY.items()]
        main(["fit", f"--data.corpora={pair}", f"--out={out}", *options, *more])
        return vectors(out)

    return run


def vectors(run):
    return Checkpoint(run / CHECKPOINT).network().word_vectors(1)


def refusal(capsys, *arguments):
    with pytest.raises(SystemExit):
        main(["fit", *arguments])
    return capsys.readouterr().err


def test_a_subclass_trains_with_its_arguments_and_must_be_named_again(fit, tmp_path, capsys):
    plain = fit(tmp_path / "plain")
    assert np.array_equal(fit(tmp_path / "same", "--model", f"{__name__}.Frozen"), plain)
    (file := tmp_path / "mine.yaml").write_text(
        f"model: {{class_path: {__name__}.Frozen, init_args: {{factor: 0.0}}}}"
    )
    assert not np.allclose(fit(tmp_path / "frozen", f"--config={file}"), plain)
    assert "model.class_path was" in refusal(capsys, f"--out={tmp_path / 'frozen'}", "--resume")
    assert len(clwe.export(tmp_path / "frozen")) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--model=absent.Model"], "No module named 'absent'"),
        (["--model=os.system"], "is no JointLanguageModel"),
        ([f"--model={__name__}.Frozen", "--model.init_args.facter=2"], "facter"),
        (["--lr_scheduler=StepLR", "--lr_scheduler.step_size=1"], "needs an optimizer"),
    ],
)
def test_a_bad_class_is_refused_before_any_work(arguments, message, tmp_path, capsys):
    assert message in refusal(capsys, f"--out={tmp_path / 'run'}", *arguments)
    assert not (tmp_path / "run").exists()


def test_lightnings_optimizer_and_scheduler_replace_ours(fit, tmp_path):
    chosen = ["--optimizer=Adam", "--optimizer.lr=0.5", "--trainer.log_every_n_steps=10"]
    chosen += ["--lr_scheduler=ConstantLR", "--lr_scheduler.factor=0.125"]
    fit(tmp_path, *chosen)
    clwe.export(tmp_path)
    assert metrics(clwe.load(tmp_path), "learning_rate") == [0.0625] * 3


def test_ckpt_path_goes_on_exactly_or_starts_from_finished_weights(fit, tmp_path, capsys):
    whole = fit(tmp_path / "run", EVERY_TEN_STEPS)
    middle = f"--ckpt_path={tmp_path / 'run/logs/checkpoints/step=10.ckpt'}"
    assert "trained already" in refusal(capsys, middle)
    new = [f"--out={tmp_path / 'new'}", "--trainer.accelerator=cpu"]
    assert "learning_rate was 0.015" in refusal(capsys, middle, *new, "--optimiser.learning_rate=1")
    main(["fit", middle, *new])
    assert np.array_equal(vectors(tmp_path / "new"), whole)

    last = shutil.copy(tmp_path / "run" / CHECKPOINT, tmp_path)
    tuned = fit(tmp_path / "tuned", f"--ckpt_path={last}", "--optimiser.learning_rate=1e-6")
    assert not np.array_equal(tuned, whole)
    np.testing.assert_allclose(tuned, whole, atol=1e-3)


def test_help_offers_no_precision_that_is_refused(capsys):
    with pytest.raises(SystemExit):
        main(["fit", "--help"])
    printed = capsys.readouterr().out
    assert "bf16-mixed" in printed
    assert "16-mixed" not in printed.replace("bf16-mixed", "")
