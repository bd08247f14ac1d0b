import numpy as np
import torch
from torch.nn.functional import normalize

from mlm_clwe.corpus.cache import load_corpora
from mlm_clwe.lm import plan
from mlm_clwe.lm.checkpoint import Checkpoint
from mlm_clwe.lm.plan import gather
from mlm_clwe.mapping.normalise import centred
from mlm_clwe.refine.features import lm_features


def model_and_corpus(run):
    return Checkpoint(run.folder / "checkpoints/last.ckpt").network(), load_corpora(
        run.folder / "tokens"
    )[1]


@torch.no_grad()
def test_a_words_states_are_those_in_which_it_is_met(trained_run, monkeypatch):
    model, corpus = model_and_corpus(trained_run)
    whole = gather(corpus, np.arange(corpus.sentences))
    states = model.states(1, whole, before=True)
    sums = torch.stack([states[whole.tokens == word].sum(0) for word in range(corpus.size)])
    expected = normalize(torch.cat([centred(half) for half in sums.chunk(2, 1)], 1))

    monkeypatch.setattr(plan, "CPU_TOKENS", 1000)
    found = lm_features(model, corpus)
    torch.testing.assert_close(found.states, expected, atol=1e-3, rtol=0)


def test_a_word_outside_the_sample_keeps_its_own_vector_and_has_no_states(trained_run):
    model, corpus = model_and_corpus(trained_run)
    found = lm_features(model, corpus.select(np.array([0])))
    is_met = torch.isin(torch.arange(corpus.size), gather(corpus, np.array([0])).tokens)
    assert found.states.any(dim=1).tolist() == is_met.tolist()
    own = centred(model.word_vectors(1))
    torch.testing.assert_close(found.vectors[~is_met], own[~is_met])
    assert not torch.allclose(found.vectors[is_met], own[is_met])
