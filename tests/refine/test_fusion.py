"""Texts whose counts say nothing, so that only the planted LSTM features can pair the words."""

import numpy as np
import pytest
import torch
from torch.nn.functional import normalize

import mlm_clwe as clwe

COUNTING = clwe.AnchorSettings(spelling=0, relatives=False, profile_dimensions=20)


def random_corpus(language, size, rng):
    tokens = rng.permutation(np.arange(size, dtype=np.int32).repeat(5))
    words = [f"{language}{number}" for number in range(size)]
    return clwe.Corpus(language, words, np.full(size, 5), size, tokens, np.arange(size + 1) * 5)


def share_right(size, planted, anchored, **settings):
    """Of the words that no anchor names. The two sides of `planted` differ by a rotation."""
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    corpora = [random_corpus(language, size, rng) for language in ("aa", "bb")]
    ours, theirs = (clwe.LMFeatures(*normalize(torch.randn(2, size, 16), dim=2)) for _ in corpora)
    rotation = torch.linalg.qr(torch.randn(16, 16)).Q
    theirs = theirs._replace(**{planted: getattr(ours, planted) @ rotation})
    pairs = np.arange(anchored)[:, None].repeat(2, axis=1)
    anchors = clwe.Anchors({"bb": pairs}, {"bb": np.ones(anchored, np.float32)})
    counting = clwe.AnchorSettings(**vars(COUNTING) | settings.pop("counting", {}))
    refining = clwe.RefineSettings(words=800, context_weight=0, **settings)
    hub, other = clwe.fuse(corpora, anchors, [ours, theirs], refining, counting, "cpu")
    found = (hub.matrix[anchored:] @ other.matrix.T).argmax(1)
    return np.mean(found == np.arange(anchored, size))


@pytest.mark.parametrize(("size", "is_mapped"), [(3000, True), (2999, False)])
def test_a_large_vocabulary_maps_the_lstms_vectors_with_the_counts(size, is_mapped):
    share = share_right(size, "vectors", 600, rounds=0, lstm_weight=0, states_weight=0)
    assert share > 0.8 if is_mapped else share < 0.05


def test_mapped_states_enter_the_final_vectors():
    assert share_right(800, "states", 300, rounds=0, lstm_weight=0, states_weight=3) > 0.8


def test_matching_keeps_the_pairs_that_only_the_states_support():
    """A round of matching replaces the anchors, and the final map is fitted to what it finds."""
    settings = {"rounds": 2, "lstm_weight": 0, "states_weight": 3}
    others = {"paired_contexts": 0, "similar_contexts": 0, "mapped_profiles": 0}
    assert share_right(800, "states", 300, counting=others, **settings) > 0.8
    assert share_right(800, "states", 300, counting=others | {"mapped_states": 0}, **settings) < 0.1
