import numpy as np
import pytest
import torch

from mlm_clwe.corpus.corpus import Vocabulary
from mlm_clwe.lm.dropout import dropout
from mlm_clwe.lm.network import MultilingualLM
from mlm_clwe.lm.recurrent import run_by_hand, run_by_library
from mlm_clwe.lm.settings import ModelSettings
from mlm_clwe.lm.subwords import subword_means
from mlm_clwe.lm.walk import Walk
from tests.lm.tiny import ENGLISH, FRENCH, VOCABULARIES, make_model


@pytest.mark.parametrize("lengths", [[3, 7, 1, 7, 2], [1, 1], [4]])
@pytest.mark.parametrize("gathered", [False, True])
def test_the_cpu_lstm_equals_torchs(lengths, gathered):
    torch.manual_seed(0)
    layers = torch.nn.ModuleList(torch.nn.LSTM(4, 3) for _ in range(2)).double()
    positions = sum(lengths)
    inputs = torch.randn(2, 5 if gathered else positions, 4).double().requires_grad_()
    orders = torch.randint(5, (2, positions)) if gathered else None
    slope, results = torch.randn(2, positions, 3, dtype=torch.float64), []
    for run in (run_by_hand, run_by_library):
        states = run(layers, inputs, orders, Walk(np.array(lengths) - 1).sizes)
        results.append((states, torch.autograd.grad(states, [inputs, *layers.parameters()], slope)))
    torch.testing.assert_close(*results)


def test_dropout_drops_its_share_everywhere_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = dropout(torch.ones(20_001, 8), 0.3)
    assert ((dropped == 0).float().mean(0) - 0.3).abs().max() < 0.015
    assert dropped.mean().item() == pytest.approx(1, abs=0.01)


def test_ngrams_link_words_and_skip_those_of_one_word():
    words, settings = ["cats", "cat", "dog"], ModelSettings(min_ngram=3, max_ngram=4)
    means = subword_means(words, np.ones(3), settings).toarray()
    np.testing.assert_allclose(means, [[1 / 3] * 3, [1 / 3] * 3, [0] * 3])  # " ca", "cat", " cat"
    assert subword_means(words, np.ones(3), ModelSettings(max_subwords=2)).shape == (3, 2)


@pytest.mark.parametrize("limit", [3, 1000])
def test_pieces_keep_lookalike_characters_apart_at_any_limit(limit):
    words = ["ka⁵⁵", "ka55", "می\u200cروم", "میروم", "<unk>", "ka55"]
    settings = ModelSettings(subwords="pieces", max_subwords=limit)
    means = subword_means(words, np.full(6, 5), settings).toarray()
    assert means.shape[1] <= limit
    np.testing.assert_array_equal(means[1], means[5])
    if limit == 1000:
        np.testing.assert_allclose(means.sum(1), 1, rtol=1e-6)
        assert len(np.unique(means, axis=0)) == 5


def test_a_word_is_its_row_plus_shared_subwords_and_a_rare_word_the_subwords_alone():
    model = make_model()
    english, french = model.table.first[:2]

    def recipe(symbol):
        row = model.table.composition[[symbol]]
        return dict(zip(row.indices.tolist(), row.data.tolist(), strict=True))

    ours, theirs = (
        recipe(english + ENGLISH.index("nation")),
        recipe(french + FRENCH.index("nation")),
    )
    assert [ours[row] for row in ours.keys() - theirs.keys()] == [1]
    assert sum(ours.values()) == pytest.approx(2)
    assert sum(recipe(english + ENGLISH.index("nations")).values()) == pytest.approx(1)
    assert recipe(english + ENGLISH.index("xq")) == recipe(english + len(ENGLISH))
    expected = model.table.composition[french : french + 9] @ model.table.weight.detach().numpy()
    np.testing.assert_allclose(model.word_vectors(1), expected, atol=1e-6)


def test_words_that_share_no_ngram_still_make_a_model():
    vocabularies = [Vocabulary(word, [word], np.array([9]), 1) for word in "ab"]
    assert MultilingualLM(vocabularies, ModelSettings()).word_vectors(1).all()


def test_anchors_swap_both_ways_in_proportion_to_their_weights():
    random = np.random.default_rng(0)
    model = MultilingualLM([*VOCABULARIES, VOCABULARIES[1]], ModelSettings(anchor_rate=0.5))
    pairs = {1: torch.tensor([[3, 3], [3, 4], [5, 5]]), 2: torch.tensor([[3, 6]])}
    model.set_anchors(pairs, {1: torch.tensor([0.8, 0.2, 0]), 2: torch.tensor([0.6])})
    hub, second, third = model.table.first[:3]

    def shares(symbol):
        swapped = model.swaps(np.full(20_000, symbol), random)
        outcomes, counts = np.unique(swapped, return_counts=True)
        return pytest.approx(dict(zip(outcomes, counts / 20_000, strict=True)), abs=0.01)

    assert shares(hub + 3) == {hub + 3: 0.6, second + 3: 0.2, second + 4: 0.05, third + 6: 0.15}
    assert shares(second + 4) == {second + 4: 0.9, hub + 3: 0.1}
    assert shares(hub + 5) == {hub + 5: 1}
