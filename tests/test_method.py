from dataclasses import replace

import numpy as np

import mlm_clwe as clwe
from mlm_clwe.anchors import views
from tests.conftest import TINY

CONFIG = clwe.build_config(TINY | {"stages.anchors": True, "stages.refine": True})


def test_the_stages_in_memory_give_what_train_gives(pair, trained_run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for each in clwe.learn_embeddings(clwe.read_corpora(pair), CONFIG):
        assert np.array_equal(each.matrix, trained_run[each.language].matrix)
        assert each.policy == trained_run.policy(each.language)
    assert not any(tmp_path.iterdir())


def test_a_stage_takes_a_changed_result(pair, planted):
    corpora, gold = clwe.read_corpora(pair), clwe.Lexicon(planted.pairs("aa", "bb"))
    anchors = clwe.induce_anchors(corpora)
    shifted = (anchors.pairs["bb"] + [0, 7]) % [corpora[0].size, corpora[1].size]
    right, wrong = (
        clwe.evaluate(*clwe.fuse(corpora, each, settings=clwe.RefineSettings(rounds=0)), gold)
        for each in (anchors, replace(anchors, pairs={"bb": shifted}))
    )
    assert right["p_at_1"] > 60 > 30 > wrong["p_at_1"]


def test_a_pair_is_counted_once_unless_the_known_pairs_differ(pair, monkeypatch):
    corpora, counted, side = clwe.read_corpora(pair), [], views.Side
    monkeypatch.setattr(views, "Side", lambda *given: counted.append(1) or side(*given))
    with views.counting_once():
        anchors = clwe.induce_anchors(corpora)
        clwe.fuse(corpora, replace(anchors, known={"bb": np.array([[3, 4]])}))
        assert len(counted) == 4
        kept = clwe.fuse(corpora, anchors)
        assert len(counted) == 4
    for ours, afresh in zip(kept, clwe.fuse(corpora, anchors), strict=True):
        assert np.array_equal(ours.matrix, afresh.matrix)
