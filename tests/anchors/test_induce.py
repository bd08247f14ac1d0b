from dataclasses import replace

import numpy as np
import pytest
import torch

from mlm_clwe.anchors.anchors import Anchors
from mlm_clwe.anchors.induce import induce_anchors
from mlm_clwe.anchors.settings import AnchorSettings
from mlm_clwe.refine.fusion import fuse
from tests.anchors.planted import enciphered, planted_corpora, share_found

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def three(tmp_path_factory):
    return planted_corpora(tmp_path_factory.mktemp("three"), ("aa", "bb", "cc"))


@pytest.fixture(scope="module")
def anchors(three):
    return induce_anchors(three[0], AnchorSettings(), device=CPU)


def test_finds_the_planted_pairs_of_each_language(three, anchors):
    for language, truth in zip(("bb", "cc"), three[1], strict=True):
        assert share_found(anchors.pairs[language], truth) > 0.7
        assert (np.diff(anchors.weights[language]) <= 0).all()


@pytest.mark.device
def test_dense_evidence_keeps_the_planted_pairs(three):
    found = induce_anchors(three[0][:2], AnchorSettings(map_from=0))
    assert share_found(found.pairs["bb"], three[1][0]) > 0.7


def test_needs_no_shared_symbol_and_no_cognate(tmp_path):
    (hub, other), (truth,) = planted_corpora(tmp_path, cognates=0)
    found = induce_anchors([hub, enciphered(other)], AnchorSettings(), device=CPU)
    assert share_found(found.pairs["bb"], truth) > 0.6


def test_shuffled_text_gives_nothing_away(three):
    (hub, other, _), (truth, _) = three
    shuffled = replace(enciphered(other), tokens=np.random.default_rng(0).permutation(other.tokens))
    found = induce_anchors([hub, shuffled], AnchorSettings(spelling=0), device=CPU)
    assert share_found(found.pairs["bb"], truth) < 0.3


def test_the_users_answers_beat_the_evidence(three):
    corpora, (truth, _) = three
    right, rare = next(iter(truth.items())), (corpora[0].size - 1, corpora[1].size - 2)
    found = induce_anchors(
        corpora[:2],
        AnchorSettings(words=50),
        known={"bb": np.array([rare])},
        rejected={"bb": np.array([right])},
        device=CPU,
    )
    weights = dict(zip(map(tuple, found.pairs["bb"].tolist()), found.weights["bb"], strict=True))
    assert weights[rare] == 1
    assert right not in weights


def test_anchors_read_back(anchors, tmp_path):
    saved = replace(anchors, known={"bb": np.array([[3, 4]])})
    saved.save(tmp_path)
    np.testing.assert_equal(vars(Anchors.load(tmp_path)), vars(saved))


def test_fused_vectors_put_all_languages_in_one_space(three, anchors):
    corpora, (second, third) = three
    _, bb, cc = (torch.from_numpy(each.matrix) for each in fuse(corpora, anchors, device=CPU))
    assert bb.shape[1] <= 512
    torch.testing.assert_close(bb.norm(dim=1), torch.ones(corpora[1].size))
    # These two were never matched with each other.
    nearest = (bb @ cc.T).argmax(1)
    assert np.mean([nearest[second[w]] == third[w] for w in second.keys() & third.keys()]) > 0.8
