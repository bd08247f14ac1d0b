import io
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.nn import functional

from mlm_clwe.errors import ClweError
from mlm_clwe.lm.network import MultilingualLM
from mlm_clwe.lm.settings import ModelSettings, OptimiserSettings
from mlm_clwe.lm.table import END, START
from mlm_clwe.tensors import choose_device
from tests.lm.tiny import (
    BATCH,
    ENGLISH,
    FRENCH,
    PAPER,
    TEXT,
    VARIANTS,
    VOCABULARIES,
    collate,
    losses_of,
    make_model,
    pad,
    vectors_of,
)

every_variant = pytest.mark.parametrize("changes", VARIANTS.values(), ids=VARIANTS)


def plain_loss(model, language, sentence):
    """The definition: one sentence, torch's LSTM, and the whole softmax."""
    first, size = model.table.first[language], model.sizes[language]
    vectors = vectors_of(model, model.table.classes[language])
    ends = (size + 1, size + 1 + model.settings.tied)
    total = 0
    walks = zip(model.lstm.stacks, (sentence, sentence[::-1]), (START, END), ends, strict=True)
    for stack, words, start, end in walks:
        states = vectors_of(model, np.array([start] + [first + word for word in words]))
        for layer in stack:
            states = layer(states)[0]
        logits = model.projection(states) @ vectors.T
        if model.settings.output_bias:
            logits = logits + model.biases[language]
        targets = torch.tensor([min(word, size) for word in words] + [end])
        total += functional.cross_entropy(logits, targets, reduction="sum")
    return total


@every_variant
def test_loss_and_gradient_follow_the_definition(changes):
    model = make_model(**changes).eval()
    losses = losses_of(model)
    plain = torch.stack([sum(plain_loss(model, i, s) for s in text) for i, text in enumerate(TEXT)])
    torch.testing.assert_close(losses, plain)
    assert collate(model).predictions == (2 * (10 + 3), 2 * (6 + 2))
    weights, parameters = torch.tensor([0.5, 2.0]), list(model.parameters())
    torch.testing.assert_close(
        torch.autograd.grad(losses @ weights, parameters),
        torch.autograd.grad(plain @ weights, parameters),
        atol=1e-4,
        rtol=1e-4,
    )


@every_variant
@pytest.mark.parametrize("position", range(5))
def test_neither_direction_sees_the_word_it_predicts(changes, position):
    model = make_model(**changes | {"anchor_rate": 1.0, "dropout": 0, "embedding_dropout": 0})
    seen = []
    model.lstm.register_forward_hook(lambda module, inputs, states: seen.append(states))
    sentence = [0, 3, 10, 4, 1]
    for words in (sentence, sentence[:position] + [7] + sentence[position + 1 :]):
        torch.manual_seed(1)
        losses_of(model, [pad([words]), pad([[2]])])
    # The sentence has the first of four lanes. A direction predicts word n at its step n.
    steps = [0, 4, 8, 12, 16, 20]
    for direction, step in enumerate((position, 4 - position)):
        change = (seen[0][direction] - seen[1][direction])[steps].abs().amax(1)
        assert change[: step + 1].max() < 1e-6
        assert change[step + 1] > 1e-4


@every_variant
@pytest.mark.parametrize("training", [False, True])
def test_padding_changes_no_loss(changes, training):
    model = make_model(**changes).train(training)
    results = []
    for batch in (BATCH, [pad(text, filler=10**6, extra=3) for text in TEXT]):
        torch.manual_seed(1)
        results.append(losses_of(model, batch))
    torch.testing.assert_close(*results, atol=0, rtol=0)


@every_variant
def test_one_seed_gives_one_result(changes):
    def run(seed):
        model = make_model(seed, **changes)
        losses_of(model).sum().backward()
        return torch.cat([each.grad.ravel() for each in model.parameters()])

    assert torch.equal(run(1), run(1))
    assert not torch.equal(run(1), run(2))


@every_variant
def test_every_parameter_gets_a_gradient(changes):
    model = make_model(**changes)
    losses_of(model, [pad([[0]]), pad([[1]])]).sum().backward()
    assert [name for name, each in model.named_parameters() if not each.grad.any()] == []


@pytest.mark.device
@every_variant
def test_bf16_on_the_best_device_is_close_to_fp32_on_the_cpu(changes):
    exact, fast = make_model(**changes).eval(), make_model(**changes).eval()
    device = choose_device()
    fast.to(device)
    with torch.autocast(device.type, torch.bfloat16):
        losses = losses_of(fast)
    expected = losses_of(exact)
    (losses.sum() + expected.sum().to(device)).backward()
    assert losses.dtype == torch.float32
    torch.testing.assert_close(losses.cpu(), expected, rtol=0.01, atol=0)
    for ours, theirs in zip(fast.parameters(), exact.parameters(), strict=True):
        assert (ours.grad.cpu() - theirs.grad).norm() < 0.05 * theirs.grad.norm()


def test_states_stand_just_after_each_word():
    model = make_model().eval()
    states = model.states(0, pad(TEXT[0], extra=1))
    assert states.shape == (3, 7, 12)
    for row, words in zip(states, TEXT[0], strict=True):
        symbols = list(model.table.first[0] + np.array(words))
        ahead = model.lstm.stacks[0][0](model.table(np.array([START, *symbols])))[0][1:]
        back = model.lstm.stacks[1][0](model.table(np.array([END, *symbols[::-1]])))[0][1:]
        torch.testing.assert_close(row[: len(words)], torch.cat([ahead, back.flip(0)], 1))
        assert not row[len(words) :].any()


def test_states_before_a_word_are_those_after_its_neighbours():
    model, sentences = make_model().eval(), pad(TEXT[0], extra=1)
    after, before = model.states(0, sentences), model.states(0, sentences, before=True)
    for row, length in enumerate(sentences.lengths):
        torch.testing.assert_close(before[row, 1:length, :6], after[row, : length - 1, :6])
        torch.testing.assert_close(before[row, : length - 1, 6:], after[row, 1:length, 6:])
        assert not before[row, length:].any()


def test_the_papers_model_has_the_papers_parameters():
    lstms = 2 * 2 * (2 * 32 * 8 + 2 * 32)
    rows = 2 * (11 + 10) + 3  # Inputs and outputs with the unknown word; two starts and one end.
    assert sum(each.numel() for each in make_model(**PAPER).parameters()) == lstms + 8 * rows


def test_word_vectors_cover_the_vocabulary_or_rarer_words_too():
    model = make_model()
    assert model.word_vectors(1).shape == (9, 8)
    assert model.word_vectors(1, 1000).shape == (len(FRENCH), 8)
    assert torch.equal(model.word_vectors(1, 4), model.word_vectors(1)[:4])


@every_variant
def test_a_state_dict_restores_weights_and_anchors(changes):
    model, other, file = make_model(**changes), make_model(1, **changes), io.BytesIO()
    other.set_anchors({}, {})
    torch.save(model.state_dict(), file)
    other.load_state_dict(torch.load(io.BytesIO(file.getvalue()), weights_only=True))
    losses = []
    for each in (model, other):
        torch.manual_seed(2)
        losses.append(losses_of(each))
    assert torch.equal(*losses)
    assert len(other.swaps.pairs) == 5


def test_weights_for_other_words_are_refused():
    model = make_model()
    reordered = [replace(VOCABULARIES[0], words=ENGLISH[::-1]), VOCABULARIES[1]]
    with pytest.raises(ClweError, match="other words"):
        MultilingualLM(reordered, model.settings).load_state_dict(model.state_dict())


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        (ModelSettings, "layers", 0),
        (ModelSettings, "dropout", 1.0),
        (ModelSettings, "subwords", "bpe"),
        (ModelSettings, "max_ngram", 2),
        (OptimiserSettings, "learning_rate", float("nan")),
        (OptimiserSettings, "name", "lion"),
    ],
)
def test_a_bad_setting_is_named(kind, name, value):
    with pytest.raises(ClweError, match=f"^{name} must be"):
        kind(**{name: value})
