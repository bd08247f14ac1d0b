"""Languages whose words are drawn at random, so that only the lines can pair them."""

import random
from dataclasses import replace

import numpy as np
import pytest
import torch

import mlm_clwe as clwe
from mlm_clwe.corpus.cache import load_corpora
from mlm_clwe.corpus.synthetic import generate_languages
from mlm_clwe.run.verdict import judge
from tests.cli.verbs import whatever_the_verdict
from tests.conftest import TINY
from tests.parallel.translated import translate, write_lines

LANGUAGES = generate_languages(("aa", "bb", "cc"), words=150, sentences=1, cognates=0)
BRIEF = {"stages.lstm": False, "anchors.narrow_rounds": 1, "anchors.first_rounds": 1}


def drawn(language, count, seed=0):
    rng, words = random.Random(seed), LANGUAGES.words[language]
    return [" ".join(rng.sample(words, rng.randint(5, 12))) + "." for _ in range(count)]


def accuracy(source, target):
    gold = clwe.Lexicon(LANGUAGES.pairs(source.language, target.language))
    return clwe.evaluate(source, target, dictionary=gold)["p_at_1"]


@pytest.fixture(scope="module")
def lines(tmp_path_factory):
    ours = drawn("aa", 300)
    others = {language: translate(LANGUAGES, ours, language)[0] for language in ("bb", "cc")}
    return write_lines(tmp_path_factory.mktemp("lines"), aa=ours, **others)


@pytest.fixture(scope="module")
def run(lines, tmp_path_factory):
    parallel = {language: lines[language] for language in ("aa", "bb")}
    settings = TINY | BRIEF | {"stages.anchors": True, "stages.refine": True, "stages.lstm": True}
    return clwe.train(
        {}, tmp_path_factory.mktemp("p") / "run", parallel=parallel, settings=settings
    )


def test_parallel_lines_may_be_the_only_text(run, lines):
    assert accuracy(run["aa"], run["bb"]) > 95
    assert run.verdict == "aligned" and run.pair()["evidence"]["lines"] > 90
    assert len(clwe.Anchors.load(run.folder / "anchors").aligned["bb"]) >= 150
    shared = [path for path in run.folder.rglob("*.*") if "tokens" not in path.parts]
    assert not any(bytes(lines["aa"].parent) in path.read_bytes() for path in shared)


def test_lines_vouch_only_for_translations_that_they_bear_out(run):
    wrong = replace(run["bb"], matrix=np.roll(run["bb"].matrix, 1, axis=0))
    (pair,) = judge([run["aa"], wrong], load_corpora(run.folder / "tokens"), torch.device("cpu"))
    assert pair["evidence"]["lines"] < 3 and pair["verdict"] != "aligned"


def test_lines_alone_keep_words_from_two_uses_unless_told_otherwise(tmp_path):
    ours = drawn("aa", 60)
    few = write_lines(tmp_path, aa=ours, bb=translate(LANGUAGES, ours, "bb")[0])

    def least_count(sources, **settings):
        hub, _ = clwe.read_corpora(sources, clwe.CorpusSettings(**settings), few)
        return hub.counts[hub.size - 1]

    assert [least_count({}), least_count({}, min_count=3), least_count(few)] == [2, 3, 5]


def test_resuming_needs_no_paths_and_refuses_other_lines(run, lines):
    whatever_the_verdict(["train", "--out", str(run.folder), "--resume"])
    with pytest.raises(clwe.ClweError, match="other parallel lines"):
        clwe.train({}, run.folder, parallel={"aa": lines["aa"], "bb": lines["cc"]}, resume=True)


def test_a_language_is_added_from_its_lines(run, lines, tmp_path):
    given = ["--parallel", f"cc={lines['cc']}", f"aa={lines['aa']}", "--set", "stages.lstm=false"]
    whatever_the_verdict(["add-language", str(run.folder), *given, "--out", str(tmp_path / "more")])
    larger = clwe.load(tmp_path / "more")
    assert accuracy(larger["aa"], larger["cc"]) > 95
    assert larger.pair("aa", "cc")["verdict"] == "aligned"
    assert np.array_equal(larger["aa"].matrix, run["aa"].matrix)
    with pytest.raises(clwe.ClweError, match="those of aa and cc"):
        clwe.add_language(run, "cc", None, tmp_path / "other", parallel=lines)


@pytest.mark.device
def test_lines_that_leave_out_the_hub_reach_the_vectors(lines, tmp_path):
    parallel = {language: lines[language] for language in ("bb", "cc")}
    corpora = clwe.read_corpora(write_lines(tmp_path, aa=drawn("aa", 300, 1)), parallel=parallel)
    _, second, third = clwe.learn_embeddings(corpora, clwe.build_config(BRIEF))
    assert accuracy(second, third) > 90
