"""Word i translates word i, and in each test only one kind of evidence says so."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.nn.functional import normalize

import mlm_clwe as clwe

COUNTING = clwe.AnchorSettings(spelling=0, relatives=False, profile_dimensions=20)
NO_COUNTS = replace(COUNTING, paired_contexts=0, similar_contexts=0, mapped_profiles=0)
ANCHORED = 300


def random_corpus(language, size, seed):
    tokens = np.random.default_rng(seed).permutation(np.arange(size, dtype=np.int32).repeat(10))
    words = [f"{language}{number}" for number in range(size)]
    return clwe.Corpus(language, words, np.full(size, 10), size, tokens, np.arange(size + 1) * 10)


def features(size, planted):
    """The two sides' vectors are equal, or else their states differ by a rotation."""
    torch.manual_seed(0)
    ours, theirs = (clwe.LMFeatures(*normalize(torch.randn(2, size, 16), dim=2)) for _ in "ab")
    if planted == "vectors":
        return [ours, theirs._replace(vectors=ours.vectors)]
    return [ours, theirs._replace(states=ours.states @ torch.linalg.qr(torch.randn(16, 16)).Q)]


def share_right(size, planted, counting=COUNTING, known=None, **settings):
    """Of the words that no anchor names."""
    corpora = [random_corpus("aa", size, 0), random_corpus("bb", size, int(planted != "counts"))]
    pairs = np.arange(ANCHORED)[:, None].repeat(2, axis=1)
    anchors = clwe.Anchors({"bb": pairs}, {"bb": np.ones(ANCHORED, np.float32)}, known or {})
    learnt = features(size, planted) if planted in ("vectors", "states") else ()
    refining = clwe.RefineSettings(**{"words": 700, "rounds": 0, "states_from": 0} | settings)
    hub, other = clwe.fuse(corpora, anchors, learnt, refining, counting, "cpu")
    assert hub.dimensions <= 512
    return np.mean((hub.matrix[ANCHORED:] @ other.matrix.T).argmax(1) == np.arange(ANCHORED, size))


@pytest.mark.parametrize("known", [None, {"bb": np.array([[5100, 5100], [900, 900]])}])
def test_counts_place_the_rare_words_of_a_large_vocabulary(known):
    assert share_right(5500, "counts", known=known) > 0.95


def test_the_lstms_vectors_place_them_too():
    assert share_right(3000, "vectors", lstm_weight=8) > 0.8
    assert share_right(3000, "vectors", lstm_weight=0) < 0.05


def test_mapped_states_enter_the_final_vectors():
    assert share_right(700, "states", lstm_weight=0, states_weight=2) > 0.8
    assert share_right(700, "states", lstm_weight=0, states_weight=2, states_from=10**9) < 0.5


def test_matching_keeps_the_pairs_that_only_the_states_support():
    """A round of matching replaces the anchors, and the final map is fitted to what it finds."""
    settings = {"rounds": 2, "lstm_weight": 0, "states_weight": 2, "matched_lstm_weight": 0}
    assert share_right(700, "states", NO_COUNTS, **settings) > 0.8
    assert share_right(700, "states", NO_COUNTS, **settings, matched_states_weight=0) < 0.1
