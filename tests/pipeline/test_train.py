import csv
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from mlm_clwe.cli.main import main
from mlm_clwe.corpus.synthetic import generate_languages
from mlm_clwe.errors import ClweError
from mlm_clwe.evaluation.translation import evaluate
from mlm_clwe.io.lexicon import Lexicon
from mlm_clwe.lm.checkpoint import Checkpoint
from mlm_clwe.pipeline.train import train
from mlm_clwe.run.answers import Answers
from mlm_clwe.run.run import load
from tests.cli.verbs import whatever_the_verdict
from tests.conftest import TINY

TINY_OPTIONS = [f"--set={name}={value}" for name, value in TINY.items()]


def sources(pair):
    return [f"{language}={path}" for language, path in pair.items()]


def metrics(run, column):
    with (run.folder / "logs/metrics.csv").open() as file:
        return [float(row[column]) for row in csv.DictReader(file) if row[column]]


@pytest.mark.device
def test_the_lstms_own_vectors_recover_a_planted_dictionary(tmp_path):
    """With no subwords, bags or refinement, vectors that learnt nothing score about 2%."""
    planted = generate_languages(words=60, sentences=3000)
    model = {"embedding_size": 32, "hidden_size": 32, "tied": False, "anchor_rate": 0.5}
    settings = {
        "stages": {"refine": False},
        "model": model
        | {"dropout": 0.1, "embedding_dropout": 0, "subwords": "none", "bag_weight": 0},
        "optimiser": {"learning_rate": 0.02},
        "training": {"batch_tokens": 256, "epochs": 2},
    }
    run = train(planted.write(tmp_path), tmp_path / "run", settings=settings)
    assert evaluate(run["aa"], run["bb"], Lexicon(planted.pairs("aa", "bb")))["p_at_1"] > 40
    perplexities = metrics(run, "perplexity/bb")
    assert perplexities[-1] < 0.8 * perplexities[0]


@pytest.mark.device
def test_bf16_trains_like_fp32(pair, tmp_path):
    settings = TINY | {"trainer.accelerator": "auto", "optimiser.learning_rate": 0.05}
    full, mixed = (
        train(pair, tmp_path / name, settings=settings | {"trainer.precision": name})
        for name in ("32-true", "bf16-mixed")
    )
    assert metrics(mixed, "loss") != metrics(full, "loss")
    assert metrics(mixed, "loss") == pytest.approx(metrics(full, "loss"), rel=0.01)


def test_one_seed_gives_one_result(pair, trained_run, tmp_path):
    settings = TINY | {"stages.anchors": True, "stages.refine": True}
    same, other = (train(pair, tmp_path / str(n), seed=n, settings=settings) for n in (0, 1))
    assert np.array_equal(same["bb"].matrix, trained_run["bb"].matrix)
    assert not np.array_equal(other["bb"].matrix, trained_run["bb"].matrix)


def test_prepare_fit_and_export_equal_train(pair, trained_run, tmp_path):
    whole_recipe = ["--set=stages.anchors=true", "--set=stages.refine=true"]
    main(["prepare", *sources(pair), "--out", str(tmp_path), *TINY_OPTIONS, *whole_recipe])
    main(["fit", "--config", str(tmp_path / "config.yaml")])
    main(["export", str(tmp_path), "--device", "cpu"])
    for name in ("vectors/aa.vec", "vectors/bb.vec"):
        assert (tmp_path / name).read_bytes() == (trained_run.folder / name).read_bytes()


def test_ten_languages_share_a_run(tmp_path):
    names = ["no", "to", "pt-BR", "zh_Hans", *"abcdef"]
    corpora = generate_languages(names, words=40, sentences=300).write(tmp_path)
    run = train(corpora, tmp_path / "run", settings=TINY | {"training.max_steps": 4})
    assert run.languages == names
    assert all(metrics(run, f"perplexity/{name}") for name in names)


@pytest.mark.device
@pytest.mark.parametrize("preset", ["wada2019", "wada2021"])
def test_the_papers_presets_learn(pair, tmp_path, preset):
    run = train(pair, tmp_path, preset=preset, settings=TINY | {"trainer.accelerator": "auto"})
    first, last = metrics(run, "perplexity/aa")
    assert last < first
    assert metrics(run, "learning_rate") == pytest.approx(
        [{"wada2019": 1, "wada2021": 1e-3}[preset]]
    )


def test_the_default_schedule_warms_up_and_decays(pair, tmp_path):
    settings = {"training.max_steps": 50, "training.warmup": 0.4, "trainer.log_every_n_steps": 10}
    run = train(pair, tmp_path, settings=TINY | settings | {"optimiser.learning_rate": 0.01})
    expected = [0.00475, 0.00975, 0.00683, 0.0035, 0.00017]
    assert metrics(run, "learning_rate") == pytest.approx(expected, abs=1e-5)


def test_training_stops_when_the_epoch_loss_stops_falling(pair, tmp_path):
    settings = {"training.batch_sentences": 500, "training.stop_ratio": 0.5}
    run = train(pair, tmp_path, settings=TINY | settings)
    assert Checkpoint(run.folder / "checkpoints/last.ckpt").progress.step == 2 * 1500 / 500


def test_a_spent_time_budget_ends_the_run_properly(pair, tmp_path):
    run = train(pair, tmp_path, settings=TINY | {"training.max_minutes": 1e-9})
    assert run.summary["training"]["steps"] < TINY["training.max_steps"]


def test_lightning_may_end_the_training_early(pair, tmp_path):
    impatient = {"monitor": "perplexity/bb", "min_delta": 1e6, "patience": 1}
    settings = {"trainer.callbacks": [{"class_path": "EarlyStopping", "init_args": impatient}]}
    run = train(pair, tmp_path, settings=TINY | settings | {"trainer.val_check_interval": 3})
    assert run.summary["training"]["steps"] == 6


def test_accumulated_batches_make_fewer_steps(pair, tmp_path):
    run = train(pair, tmp_path, settings=TINY | {"trainer.accumulate_grad_batches": 3})
    assert run.summary["training"]["steps"] == 10


def test_no_lstm_with_a_vocabulary_for_each_language(planted, pair, tmp_path):
    main(["train", *sources(pair), "--out", str(tmp_path), "--no-lstm", "--max-vocab", "bb=50"])
    run = load(tmp_path)
    assert len(run["bb"]) == 50 < len(run["aa"])
    assert not (tmp_path / "checkpoints").exists()
    assert evaluate(run["aa"], run["bb"], Lexicon(planted.pairs("aa", "bb")))["p_at_1"] > 50


def test_a_dictionary_keeps_its_words_and_a_swapped_one_can_be_mended(planted, pair, tmp_path):
    rarest, file = planted.pairs("aa", "bb")[-4:], tmp_path / "known.tsv"
    arguments = {"settings": {"stages.lstm": False}, "dictionaries": {"bb": file}}
    file.write_text("".join(f"{b}\t{a}\n" for a, b in rarest))
    with pytest.raises(ClweError, match="swapped"):
        train(pair, tmp_path / "run", **arguments)
    file.write_text("".join(f"{a.upper()}\t{b}\n" for a, b in rarest))
    arguments["settings"] |= {"corpus.min_count": 150}
    run = train(pair, tmp_path / "run", **arguments)
    assert len(run["aa"]) < 50
    assert run.summary["known_pairs"]["bb"]["words"] == len(rarest)
    assert [(a, run.translate(a)[0].target) for a, _ in rarest] == rarest


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["aa=AA"], "two languages or more"),
        (["aa=AA", "aa=BB"], "given twice"),
        (["aa=AA", "bb=absent.txt"], "absent.txt: no such file"),
        (["aa=AA", "bb=BB", "--dictionary", "absent.tsv"], "absent.tsv"),
        (["aa=AA", "bb=BB", "--dictionary", "cc=AA"], "not with cc"),
        (["aa=AA", "bb=BB", "--set", "trainer.speed=1"], "speed"),
        (["aa=AA", "bb=BB", "--set", "trainer.strategy=fsdp"], "auto.*ddp"),
        (["aa=AA", "bb=BB", "--devices", "0"], "devices"),
        (["aa=AA", "bb=BB", "--device", "abacus"], "abacus"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(pair, tmp_path, capsys, arguments, message):
    arguments = [each.replace("AA", pair["aa"]).replace("BB", pair["bb"]) for each in arguments]
    with pytest.raises(SystemExit):
        main(["train", *arguments, "--out", str(tmp_path / "run")])
    (line,) = capsys.readouterr().err.splitlines()
    assert re.search(message, line)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("resume", [False, True])
def test_a_folder_in_use_is_left_alone(pair, tmp_path, resume):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(ClweError, match="in use"):
        train(pair, tmp_path, settings=TINY, resume=resume)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_input_is_checked_before_torch_is_imported(pair, trained_run):
    code = "import sys; sys.modules['torch'] = None; import mlm_clwe.cli.main as m; m.main()"
    command = [sys.executable, "-c", code, "train", *sources(pair), "--out", trained_run.folder]
    assert "go on with --resume" in subprocess.run(command, capture_output=True, text=True).stderr


def test_a_dry_run_foretells_the_steps_and_writes_nothing(pair, tmp_path, capsys):
    options = [*sources(pair), *TINY_OPTIONS, "--max-tokens", "2e3", "--out", str(tmp_path / "r")]
    main(["train", *options, "--dry-run"])
    assert not any(tmp_path.iterdir())
    forecast = capsys.readouterr().out
    whatever_the_verdict(["train", *options])
    assert f"for {load(tmp_path / 'r').summary['training']['steps']} steps" in forecast


def test_the_demo_translates_most_words(tmp_path, capsys):
    main(["demo", "--out", str(tmp_path)])
    printed = capsys.readouterr().out
    assert "Synthetic" in printed
    assert float(printed.partition("dictionary: ")[2].partition("%")[0]) > 80


def test_a_dry_run_reads_the_dictionary(pair, tmp_path, capsys):
    missing = str(tmp_path / "missing.tsv")
    with pytest.raises(SystemExit):
        main(["train", *sources(pair), "--out", "r", "--dry-run", "--dictionary", missing])
    assert missing in capsys.readouterr().err


def test_a_dry_run_refuses_swapped_columns(planted, pair, tmp_path, capsys):
    file = tmp_path / "known.tsv"
    file.write_text("".join(f"{b}\t{a}\n" for a, b in planted.pairs("aa", "bb")), "utf-8")
    with pytest.raises(SystemExit):
        main(["train", *sources(pair), "--out", "r", "--dry-run", "--dictionary", str(file)])
    assert "look swapped" in capsys.readouterr().err


def test_a_dictionary_has_its_own_encoding_and_its_scores_last(planted, pair, tmp_path):
    (a, b), (c, d) = planted.pairs("aa", "bb")[10:12]
    file, texts = tmp_path / "known.tsv", {name: tmp_path / name for name in pair}
    file.write_text(f"{a}\t{b}\t0.95\n{a}\t{d}\t0.05\n{c}\t{d}\t0.6\n", "utf-8")
    for name, path in texts.items():
        path.write_text(Path(pair[name]).read_text("utf-8"), "utf-16")
    settings = {"stages.lstm": False, "stages.cross_validation": False, "corpus.encoding": "utf-16"}
    run = train(texts, tmp_path / "run", dictionaries={"bb": file}, settings=settings)
    assert Answers.load(run.folder).between("aa", "bb") == {a: {b: True}}
