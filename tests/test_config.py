from pathlib import Path

import pytest

from mlm_clwe.cli.main import main
from mlm_clwe.config import PRESETS, build_config, gather_values
from mlm_clwe.errors import ClweError
from mlm_clwe.pipeline.fit import FitCLI
from mlm_clwe.run.stored_config import read_config, save_config, with_paths

CONFIGS = sorted(Path(__file__).parents[1].glob("configs/*.yaml"))


def resolve(*sources, **named):
    return build_config(gather_values(*sources, **named))


def test_later_sources_win(tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_text("model: {layers: 3, dropout: 1e-1}\ntraining: {max_tokens: 2e9}")
    config = resolve({"model.layers": 4}, "wada2019", [file])
    assert (config.model.layers, config.model.dropout, config.model.tied) == (4, 0.1, False)
    assert config.training.max_tokens == 2_000_000_000


def test_settings_pass_unchanged_through_yaml_and_lightning(tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_text(
        "data: {corpora: {no: /a.txt, pt-BR: '/b: c.txt', on: /1e3}}\n"
        'corpus: {min_count: {no: 2}, letters: "\'-", text_column: "null"}'
    )
    config = resolve({"out": str(tmp_path)}, files=[file])
    assert config.languages == ["no", "pt-BR", "on"]
    assert FitCLI(["--config", str(file), "--out", str(tmp_path)], {}).run_config == config
    save_config(config)
    assert read_config(tmp_path) == config
    assert FitCLI(["--out", str(tmp_path)], {}).run_config == config


def test_print_config_can_be_read_back(tmp_path, capsys):
    with pytest.raises(SystemExit) as exit_:
        main(["fit", "--preset", "wada2021", "--model.layers", "2", "--print_config"])
    assert exit_.value.code == 0
    (file := tmp_path / "printed.yaml").write_text(capsys.readouterr().out)
    model = resolve({}, files=[file]).model
    assert (model.layers, model.subwords) == (2, "pieces")


def test_help_describes_each_setting(capsys):
    with pytest.raises(SystemExit):
        main(["fit", "--help"])
    assert "Time between checkpoints" in capsys.readouterr().out


def test_presets_differ_from_each_other():
    assert len({repr(resolve({}, preset)) for preset in PRESETS}) == len(PRESETS) >= 4


@pytest.mark.parametrize("file", CONFIGS, ids=lambda file: file.name)
def test_example_configs_build_a_trainer(file, tmp_path):
    on_cpu = ["--trainer.accelerator", "cpu", "--trainer.logger", "false"]
    cli = FitCLI(["--config", str(file), "--out", str(tmp_path), *on_cpu], {})
    asked = resolve({}, files=[file]).trainer
    assert cli.trainer.world_size == asked.get("devices", 1) * asked.get("num_nodes", 1)


def test_trainer_limits_become_the_plans_own():
    config = build_config({"trainer.max_epochs": 2, "trainer.gradient_clip_val": 1.0})
    assert (config.training.epochs, config.optimiser.clip_norm, config.trainer) == (2, 1.0, {})


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"model.layer": 2}, "did you mean model.layers"),
        ({"model.layers": "two"}, "model.layers must be a valid integer"),
        ({"training.epochs": 0}, "training.epochs must be greater than 0"),
        ({"seed": -1}, "seed must be greater than or equal to 0"),
        ({"stages.lstm": False, "stages.refine": False}, "lstm can be off only"),
        ({"lr_scheduler.class_path": "StepLR"}, "needs an optimizer too"),
        ({"trainer.precision": "16-mixed"}, "precision must be 32, .*'bf16-mixed', not '16-mixed'"),
    ],
)
def test_a_bad_setting_is_named(values, message):
    with pytest.raises(ClweError, match=message):
        build_config(values)


def test_a_runs_settings_name_no_folder_and_still_repeat_it(tmp_path):
    logger = {"class_path": "CSVLogger", "init_args": {"save_dir": str(tmp_path / "curves")}}
    corpora = {"aa": str(tmp_path / "a.txt"), "bb": "hf:some/dataset"}
    save_config(resolve({"out": str(tmp_path), "data.corpora": corpora, "trainer.logger": logger}))
    assert tmp_path.name not in (tmp_path / "config.yaml").read_text()
    again = resolve({}, files=with_paths([tmp_path / "config.yaml"]))
    assert (again.data.corpora, again.trainer["logger"]) == (corpora, logger)
