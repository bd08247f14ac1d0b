"""The module and its data, used as any Lightning user would."""

import subprocess
import sys
from multiprocessing import active_children

import numpy as np
import pytest
import torch
from pytorch_lightning import Trainer
from pytorch_lightning.callbacks import EarlyStopping, LambdaCallback, ModelCheckpoint

import mlm_clwe as clwe
from tests.conftest import TINY

CONFIG = clwe.build_config(TINY)


@pytest.fixture(scope="module")
def corpora(pair):
    return clwe.read_corpora(pair)


def modules(corpora, kind=clwe.JointLanguageModel, **training):
    settings = clwe.TrainingSettings(**{"batch_tokens": 2048} | training)
    return kind(corpora, model=CONFIG.model), clwe.CorpusDataModule(corpora, settings)


@pytest.fixture
def trainer(tmp_path):
    return lambda **more: Trainer(accelerator="cpu", default_root_dir=tmp_path, **more)


@pytest.fixture(scope="module")
def trained(trained_run):
    return clwe.JointLanguageModel.load_from_checkpoint(
        trained_run.folder / "checkpoints/last.ckpt"
    )


def test_a_stock_trainer_trains_as_train_does(pair, corpora, trainer, tmp_path):
    run = clwe.train(pair, tmp_path / "run", settings=TINY | {"trainer.precision": 32})
    model = clwe.JointLanguageModel(corpora, model=CONFIG.model)
    trainer().fit(model, clwe.CorpusDataModule(corpora, CONFIG.training))
    assert np.array_equal(model.embeddings()[1].matrix, run["bb"].matrix)


def test_the_trainers_epochs_are_passes_and_the_schedule_follows_them(corpora, trainer):
    model, data = modules(corpora, epochs=1)
    (own := trainer(max_epochs=3)).fit(model, data)
    assert own.global_step == 3 * len(data.plan)
    assert 0 < own.callback_metrics["learning_rate"] < 0.03 * CONFIG.optimiser.learning_rate


def test_callbacks_stop_early_and_keep_the_best_checkpoint(corpora, trainer, tmp_path):
    model, data = modules(corpora)
    best = ModelCheckpoint(monitor="alignment/bb", mode="max")
    own = trainer(max_epochs=9, callbacks=[EarlyStopping("perplexity/bb", 1e6, patience=2), best])
    own.fit(model, data)
    assert own.current_epoch == 3
    kept = clwe.JointLanguageModel.load_from_checkpoint(best.best_model_path)
    (scores,) = trainer().validate(kept, data, verbose=False)
    assert scores["alignment/bb"] == pytest.approx(float(best.best_model_score))
    _, exported = clwe.export(best.best_model_path, refine=False)
    assert np.array_equal(exported.matrix, kept.embeddings()[1].matrix)


def test_a_stock_trainer_resumes_exactly_from_any_step(corpora, trainer, tmp_path):
    model, data = modules(corpora, max_steps=24)
    every = ModelCheckpoint(tmp_path / "all", "{step}", every_n_train_steps=1, save_top_k=-1)
    trainer(callbacks=[every]).fit(model, data)
    epoch = len(data.train_dataloader())
    for step in (epoch - 1, epoch, epoch + 1):
        again, data = modules(corpora, max_steps=24)
        trainer().fit(again, data, ckpt_path=tmp_path / f"all/step={step}.ckpt")
        assert np.array_equal(again.embeddings()[1].matrix, model.embeddings()[1].matrix)


@pytest.mark.skipif(sys.platform != "linux", reason="workers need fork")
def test_workers_give_the_same_steps_and_outlive_a_signal_to_the_whole_job(corpora, trainer):
    def signal_workers(trainer, *_):
        if trainer.global_step == 1:
            workers = " ".join(str(each.pid) for each in set(active_children()) - others)
            subprocess.run(f"kill -TERM {workers}; kill -INT {workers}", shell=True, check=True)

    (alone, data), others = modules(corpora, max_steps=10), set(active_children())
    trainer().fit(alone, data)
    model, _ = modules(corpora)
    own = trainer(callbacks=[LambdaCallback(on_train_batch_end=signal_workers)])
    own.fit(model, clwe.CorpusDataModule(corpora, data.settings, workers=1))
    assert np.array_equal(model.embeddings()[1].matrix, alone.embeddings()[1].matrix)


def test_a_subclass_trains_its_own_weights_and_loads_with_its_arguments(corpora, trainer):
    class Shifted(clwe.JointLanguageModel):
        def __init__(self, *given, target=1.0, **named):
            super().__init__(*given, **named)
            self.save_hyperparameters("target")
            self.shift = torch.nn.Parameter(torch.zeros(()))

        def training_step(self, batch, index):
            return super().training_step(batch, index) + (self.shift - self.hparams.target) ** 2

    model, data = modules(corpora, lambda *a, **k: Shifted(*a, target=-2.0, **k))
    (own := trainer(max_steps=5)).fit(model, data)
    loaded = Shifted.load_from_checkpoint(own.checkpoint_callback.best_model_path)
    assert loaded.shift == model.shift < 0
    assert loaded.hparams.target == -2


def test_a_subclasss_own_optimiser_keeps_its_rate(corpora, trainer):
    class Plain(clwe.JointLanguageModel):
        def configure_optimizers(self):
            return torch.optim.Adam(self.parameters(), 0.25)

    (own := trainer(max_steps=3)).fit(*modules(corpora, Plain))
    assert own.callback_metrics["learning_rate"] == 0.25


def test_the_words_start_where_the_anchors_put_them(corpora, planted):
    anchors, gold = clwe.induce_anchors(corpora), clwe.Lexicon(planted.pairs("aa", "bb"))
    placed, random = (
        clwe.JointLanguageModel(corpora, anchors, clwe.ModelSettings(subwords="none", **start))
        for start in ({}, {"start_length": 0})
    )
    assert clwe.evaluate(*placed.embeddings(), gold)["p_at_1"] > 50
    assert clwe.evaluate(*random.embeddings(), gold)["p_at_1"] < 15


def test_data_with_other_words_is_refused(corpora, trainer):
    with pytest.raises(clwe.ClweError, match="other languages or words"):
        trainer().fit(modules(corpora)[0], modules(corpora[::-1])[1])


def test_perplexity_equals_the_logged_one_on_the_held_out_text(trained, corpora, trainer):
    data = clwe.CorpusDataModule(corpora, CONFIG.training)
    held_out = corpora[1].select(data.plan.held_out[1])
    sentences = np.split(held_out.tokens, held_out.offsets[1:-1])
    texts = [" ".join(held_out.words[token] for token in each).title() for each in sentences]
    (logged,) = trainer().validate(trained, data, verbose=False)
    assert trained.perplexity(texts, "bb") == pytest.approx(logged["perplexity/bb"], rel=1e-4)
    with pytest.raises(clwe.ClweError, match="not trained on cc; it has aa, bb"):
        trained.perplexity(texts, "cc")


def test_each_token_has_states_that_saw_only_one_side(trained, corpora):
    a, b, c = [word for word in corpora[0].words if word.isalpha()][:3]
    long, empty, short = trained.states([f"{a} {b} {c} zzz!", "", f"{a} {c}"], "aa")
    assert (long.shape, empty.shape, short.shape) == ((5, 32), (0, 32), (2, 32))
    torch.testing.assert_close(long[0, :16], short[0, :16])
    assert not torch.allclose(long[0, 16:], short[0, 16:])
    assert trained.training
