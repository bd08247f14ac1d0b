import pytest
import torch

from mlm_clwe.lm import hardware
from mlm_clwe.lm.settings import ModelSettings, OptimiserSettings
from mlm_clwe.lm.trial import TextShape, Trial, try_steps
from mlm_clwe.tensors import analysis_device, choose_device


def device_for(trainer):
    return hardware.training_device(trainer, ModelSettings(), OptimiserSettings())


@pytest.fixture
def on_a_mac(monkeypatch):
    """Pretend to have MPS, whose trial ends as told. The CPU takes 1 s a step to a loss of 100."""

    def install(outcome):
        def pretend(shapes, model, optimiser, device):
            if device.type == "cpu":
                return Trial(1.0, 100.0)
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
        (Trial(0.5, 100.1), "mps"),
        (Trial(0.95, 100.0), "cpu"),
        (Trial(0.5, 130.0), "cpu"),
        (Trial(0.5, float("nan")), "cpu"),
        (NotImplementedError("aten::_embedding_bag"), "cpu"),
    ],
)
def test_mps_trains_only_if_it_is_right_and_faster(on_a_mac, outcome, chosen):
    on_a_mac(outcome)
    assert device_for({}).type == chosen
    assert analysis_device().type == "cpu"


@pytest.mark.parametrize("trainer", [{"devices": 2}, {"strategy": "ddp"}, {"accelerator": "cpu"}])
def test_mps_is_not_chosen_against_the_users_words(on_a_mac, trainer):
    on_a_mac(Trial(0.5, 100.0))
    assert device_for(trainer).type == "cpu"


@pytest.mark.device
def test_a_trial_on_the_best_device_reaches_the_cpus_loss_and_a_slower_learner_does_not():
    model = ModelSettings(embedding_size=16, hidden_size=16, dropout=0, embedding_dropout=0)

    def loss(device, **optimiser):
        shapes = [TextShape(words=300, sentences=8, length=10)] * 2
        return try_steps(shapes, model, OptimiserSettings(**optimiser), device).last_loss

    expected = pytest.approx(loss(torch.device("cpu")), rel=0.002)
    assert loss(choose_device()) == expected
    assert loss(choose_device(), learning_rate=1e-6) != expected
