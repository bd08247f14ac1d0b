import os
from unittest import mock

import pytest
import torch

from mlm_clwe.config import build_config
from mlm_clwe.lm import hardware
from mlm_clwe.lm.settings import ModelSettings, OptimiserSettings, TrainingSettings
from mlm_clwe.lm.trial import TextShape, Trial, try_steps
from mlm_clwe.tensors import analysis_device, choose_device
from mlm_clwe.training import build_trainer, trainer_arguments


def device_for(trainer):
    return hardware.training_device(trainer, ModelSettings(), OptimiserSettings())


@pytest.fixture
def on_a_mac(monkeypatch):
    """Pretend to have MPS, whose trial ends as told. The CPU takes 1 s a step, to 100."""

    def install(outcome):
        def pretend(shapes, model, optimiser, device):
            if device.type == "cpu":
                return Trial(1.0, {"perplexity/0": 100.0})
            if isinstance(outcome, Exception):
                raise outcome
            return outcome

        monkeypatch.setattr(hardware, "try_steps", pretend)

    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    hardware.beats_cpu.cache_clear()
    yield install
    hardware.beats_cpu.cache_clear()


@pytest.mark.parametrize(
    ("outcome", "chosen"),
    [
        (Trial(0.5, {"perplexity/0": 100.1}), "mps"),
        (Trial(0.95, {"perplexity/0": 100.0}), "cpu"),
        (Trial(0.5, {"perplexity/0": 130.0}), "cpu"),
        (Trial(0.5, {"perplexity/0": float("nan")}), "cpu"),
        (NotImplementedError("aten::_embedding_bag"), "cpu"),
    ],
)
def test_mps_trains_only_if_it_is_right_and_faster(on_a_mac, outcome, chosen):
    on_a_mac(outcome)
    assert device_for({}).type == chosen
    assert analysis_device().type == "cpu"


@pytest.mark.parametrize("trainer", [{"devices": 2}, {"strategy": "ddp"}, {"accelerator": "cpu"}])
def test_mps_is_not_chosen_against_the_users_words(on_a_mac, trainer):
    on_a_mac(Trial(0.5, {"perplexity/0": 100.0}))
    assert device_for(trainer).type == "cpu"


@pytest.mark.device
def test_a_trial_on_the_best_device_reaches_the_cpus_loss_and_a_slower_learner_does_not():
    model = ModelSettings(embedding_size=16, hidden_size=16, dropout=0, embedding_dropout=0)

    def loss(device, **optimiser):
        shapes = [TextShape(words=300, sentences=8, length=10)] * 2
        return try_steps(shapes, model, OptimiserSettings(**optimiser), device).metrics

    expected = pytest.approx(loss(torch.device("cpu")), rel=0.01)
    assert loss(choose_device()) == expected
    assert loss(choose_device(), learning_rate=1e-6) != expected


def test_the_default_batch_grows_with_the_hardware_as_far_as_the_text_allows():
    def scale(tokens, device, processes=1, **settings):
        sizes = [tokens] * 2, [tokens // 20] * 2
        return hardware.batch_scale(
            *sizes, TrainingSettings(**settings), torch.device(device), processes
        )

    assert scale(10**9, "cpu") == 1 < scale(10**9, "cpu", 2) < scale(10**9, "cuda")
    assert scale(10**9, "cuda", 4) == 4 * scale(10**9, "cuda")
    assert scale(10**5, "cuda", 4) == scale(10**9, "cuda", max_steps=10**5) == 1


def test_a_numbered_gpu_trains_and_is_not_touched_before(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch, "empty", None)
    arguments = trainer_arguments({"accelerator": "cuda:1", "precision": 32}, build_config())
    assert (arguments["accelerator"], arguments["devices"]) == ("cuda", [1])


@pytest.mark.parametrize(
    ("slurm", "given", "processes", "starts_them"),
    [
        ({"NTASKS": 1}, {"trainer.devices": 4}, 4, True),
        ({"NTASKS": 8}, {"trainer.devices": 4}, 4, True),
        ({"NTASKS": 1, "STEP_NUM_TASKS": 1}, {"trainer.devices": 4}, 4, True),
        ({"NTASKS": 8, "STEP_NUM_TASKS": 8, "STEP_NUM_NODES": 2}, {}, 8, False),
    ],
    ids=["sbatch", "sbatch -n 8", "srun", "srun -n 8 -N 2"],
)
def test_in_a_slurm_job_only_srun_has_started_the_processes(slurm, given, processes, starts_them):
    job = {"JOB_ID": 7, "PROCID": 0, "LOCALID": 0, "NODEID": 0} | slurm
    with mock.patch.dict(os.environ, {f"SLURM_{name}": str(value) for name, value in job.items()}):
        trainer = build_trainer(build_config({"trainer.accelerator": "cpu"} | given))
        strategy = trainer.strategy
        strategy.cluster_environment.validate_settings(trainer.num_devices, trainer.num_nodes)
        assert trainer.world_size == processes
        assert strategy.cluster_environment.creates_processes_externally != starts_them
