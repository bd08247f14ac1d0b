import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from mlm_clwe.cli.main import main
from mlm_clwe.errors import ClweError
from mlm_clwe.sentences.embedding import embed
from mlm_clwe.sentences.mining import mine
from mlm_clwe.sentences.texts import read_labelled, read_texts
from mlm_clwe.sentences.transfer import classification_transfer, text_retrieval
from mlm_clwe.text.policy import TextPolicy
from tests.evaluation.planted import numbered_pair, write_run

PAIR = numbered_pair(300, noise=0.3, dimensions=64)


def texts(letter, seed, count=40, words=range(300)):
    """The same seed with the other letter gives the translations."""
    drawn = np.random.default_rng(seed).choice(words, (count, 8))
    return [" ".join(f"{letter}{row}" for row in rows) for rows in drawn]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return write_run(tmp_path_factory.mktemp("sentences") / "run", PAIR)


def test_a_vector_depends_on_its_own_text_alone():
    together = embed(PAIR[0], ["A1 a200", "", "unknown", "a7"])
    assert np.linalg.norm(together, axis=1) == pytest.approx([1, 0, 0, 1])
    assert embed(PAIR[0], []).shape == (0, 64)
    assert together[0] == pytest.approx(embed(PAIR[0], ["a200 a1 unknown"])[0], abs=1e-6)


def test_vectors_that_know_their_tokeniser_use_it():
    words = ["ni-ku", *PAIR[0].words[1:]]
    kept_whole = replace(PAIR[0], words=words, policy=TextPolicy("aa", pretokenised=True))
    assert embed(kept_whole.head(200), ["Ni-ku"]) == pytest.approx(embed(PAIR[0].head(200), ["a0"]))


def test_text_in_another_language_is_pointed_out(run, caplog):
    embed(run, texts("a", 0), "aa")
    assert not caplog.text
    embed(run, texts("b", 0), "aa")
    assert "only 0% of the text's words are in the vocabulary" in caplog.text


def test_a_rare_word_outweighs_a_frequent_one():
    both, frequent, rare = embed(PAIR[0], ["a0 a0 a250", "a0", "a250"])
    assert both @ rare > 0.9 > 0.5 > both @ frequent


def test_retrieval_counts_what_is_found():
    source, target = texts("a", 0), texts("b", 0)
    target[:10] = target[:10][::-1]
    scores = text_retrieval(*PAIR, source + source[-1:], target + target[-1:])
    assert scores["forward"]["p_at_1"] == scores["backward"]["p_at_1"] == 75
    with pytest.raises(ClweError, match="40 in the source and 39"):
        text_retrieval(*PAIR, source, target[1:])


def test_mining_finds_the_translations_among_unrelated_sentences():
    source, target = texts("a", 0, 10) + texts("a", 1), texts("b", 2) + texts("b", 0, 10) * 2
    found = mine(*PAIR, source, target)
    places = [(p.source_index, p.target_index) for p in found]
    assert set(places[:10]) == {(n, n + 40) for n in range(10)} and len(places) <= 11
    assert [pair.margin for pair in found] == sorted((pair.margin for pair in found), reverse=True)
    assert mine(*PAIR, source, target, min_margin=found[3].margin - 1e-4) == found[:4]


@pytest.mark.parametrize("noise", [0.3, 1.2])
def test_mining_calibrates_itself_to_good_and_poor_vectors(noise):
    pair, topic = numbered_pair(300, noise=noise, dimensions=64), range(100, 160)
    source, target = texts("a", 1, 200, topic), texts("b", 2, 200, topic)
    assert mine(*pair, source, target) == []
    assert len(mine(*pair, source, target, min_margin=0)) > 20
    found = mine(*pair, texts("a", 0, 50, topic) + source, texts("b", 0, 50, topic) + target)
    true = sum(p.source_index == p.target_index < 50 for p in found)
    assert true >= max(25, 0.9 * len(found))


def test_mining_copes_with_few_and_unknown_words():
    assert mine(*PAIR, ["?"], texts("b", 0)) == mine(*PAIR, ["a1"], ["b1"]) == []
    assert len(mine(*PAIR, ["unknown", *texts("a", 0, 2)], texts("b", 0, 2))) == 2


def test_a_classifier_crosses_languages():
    def labelled(letter, seed):
        topics = texts(letter, seed, 30, range(100, 120)) + texts(letter, seed, 10, range(120, 140))
        return topics, ["sport"] * 30 + ["farming"] * 10

    scores = classification_transfer(*PAIR, labelled("a", 0), labelled("b", 1))
    assert (scores["accuracy"], scores["majority_accuracy"]) == (100, 75)


def test_text_files(tmp_path):
    path = tmp_path / "texts.txt"
    path.write_bytes("\ufefflabel\ttext\r\nx\tone\r\n\r\ny\ttwo\r\n\r\n".encode())
    assert read_texts(path) == ["label\ttext", "x\tone", "", "y\ttwo"]
    assert read_texts(path, documents=True) == ["label\ttext x\tone", "y\ttwo"]
    assert read_labelled(path) == (["one", "two"], ["x", "y"])
    path.write_text('id\ttext\tlabel\n1\t"a ""b"""\t"X"\n2\t"Hi" he said\tx\n')
    assert read_labelled(path) == (['a "b"', '"Hi" he said'], ["x", "x"])
    path.write_text('Survey 3\n\n"Text";"Label"\n"a; b\nc";X\n;\nd, e;y\n')
    assert read_labelled(path) == (["a; b\nc", "d, e"], ["x", "y"])
    path.write_text("x,one\n")
    with pytest.raises(ClweError, match="line 1: expected a label, a tab"):
        read_labelled(path)


def test_embed_and_mine_from_the_command_line(run, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    source = ["= " + texts("a", 0)[0], "", *texts("a", 1)]
    (tmp_path / "aa.txt").write_text("\n".join(source))
    (tmp_path / "bb.txt").write_text("\n".join(texts("b", 2) + texts("b", 0)[:1]))
    command = ["embed", str(run.folder), "aa.txt", "--language", "aa", "--out", "aa.npy"]
    main(command)
    assert np.array_equal(np.load("aa.npy"), embed(run, source, "aa"))
    with pytest.raises(SystemExit):
        main(command)
    assert "exists already" in capsys.readouterr().err

    main(["mine", str(run.folder), "aa.txt", "bb.txt"])
    best = next(csv.DictReader(capsys.readouterr().out.splitlines(), delimiter="\t"))
    assert (best["source_number"], best["target_number"]) == ("1", "41")
    assert best["source"] == "'" + source[0]
    main(["mine", str(run.folder), "aa.txt", "bb.txt", "--out", "pairs.csv"])
    assert next(csv.DictReader(Path("pairs.csv").read_text("utf-8-sig").splitlines())) == best


def test_lstm_states_follow_word_order_and_ignore_the_batch(trained_run, planted):
    first, second = planted.sentences["aa"][:2]
    backwards = " ".join(trained_run.tokenise(first, "aa")[::-1])
    vectors = embed(trained_run, [first, backwards, second * 30, ""], "aa", "lstm")
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1, 1, 1, 0], abs=1e-5)
    assert vectors[0] == pytest.approx(embed(trained_run, [first], "aa", "lstm")[0], abs=1e-4)
    assert vectors[0] @ vectors[1] < 0.999


def test_lstm_states_need_a_model(run):
    with pytest.raises(ClweError, match="no language model"):
        embed(run, ["a1"], "aa", "lstm")
