import logging
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import mlm_clwe as clwe
from mlm_clwe.cli.main import main
from mlm_clwe.corpus.cache import load_corpora
from mlm_clwe.run.answers import Answers
from mlm_clwe.run.layout import PHRASES, TOKENS
from mlm_clwe.tensors import Sparse
from mlm_clwe.translation import stored, translator
from mlm_clwe.translation.training import back_translate
from tests.parallel.translated import translate

STORED = Path(__file__).parents[1] / "stored" / "format-1"
BRIEF = clwe.TranslationSettings(rounds=2, round_tokens=3000)


@pytest.fixture(scope="module")
def learnt(trained_run, tmp_path_factory):
    folder = shutil.copytree(trained_run.folder, tmp_path_factory.mktemp("learnt") / "run")
    clwe.translate_text(folder, ["."], settings=BRIEF)
    return folder


@pytest.fixture
def run(learnt, tmp_path, monkeypatch):
    """With its phrases. Training it again fails the test."""
    monkeypatch.setattr(stored, "back_translate", lambda *_: pytest.fail("trained again"))
    return clwe.load(shutil.copytree(learnt, tmp_path / "run"))


def test_words_are_translated_and_put_in_the_other_order(run, planted):
    words, lines = dict(planted.pairs("aa", "bb")), planted.sentences["aa"][:100]
    literal = [[words.get(w, w) for w in run.tokenise(line, "aa")] for line in lines]
    found = [run.tokenise(each, "bb") for each in clwe.translate_text(run, lines, settings=BRIEF)]
    right = sum(len({*ours} & {*true}) for ours, true in zip(found, literal, strict=True))
    assert right > 0.8 * sum(len({*each}) for each in literal)

    def bigrams(sentences):
        return [pair for each in sentences for pair in zip(each, each[1:], strict=False)]

    seen = set(bigrams(run.tokenise(line, "bb") for line in planted.sentences["bb"]))
    fluent, stilted = (np.mean([pair in seen for pair in bigrams(e)]) for e in (found, literal))
    assert fluent > 0.95 > 0.85 > stilted


def test_there_is_a_line_out_for_each_line_in(run, planted):
    line = planted.sentences["bb"][0]
    found = clwe.translate_text(run, ["", line, " ", "Жук 1987", line * 30, ""], "bb", "aa", BRIEF)
    assert [bool(each) for each in found] == [False, True, False, True, True, False]
    assert found[3] == "Жук 1987" and len(found[4]) > 20 * len(found[1])


def test_the_phrases_lie_with_the_text(run, trained_run):
    before, after = (
        {path.relative_to(each.folder) for path in each.folder.rglob("*")}
        for each in (trained_run, run)
    )
    assert after - before and all(path.parts[0] == TOKENS for path in after - before)


def test_the_users_answers_are_learnt_anew_and_obeyed(learnt, planted, tmp_path, caplog):
    folder = shutil.copytree(learnt, tmp_path / "run")
    (first, _), (second, wrong) = planted.pairs("aa", "bb")[20:22]
    answers = Answers()
    answers.add("aa", first, "bb", "two words", True)
    answers.add("aa", second, "bb", wrong, False)
    assert clwe.translate_text(folder, [second], settings=BRIEF) == [wrong.title()]
    answers.save(folder)
    with caplog.at_level(logging.INFO, "mlm_clwe"):
        found = clwe.translate_text(folder, [first, second], settings=BRIEF)
    assert "round 2 of 2" in caplog.text
    assert found[0] == "Two words" and wrong not in found[1].lower().split()


def test_parallel_lines_teach_what_the_lexicon_lacks(trained_run, planted):
    lines = planted.sentences["aa"][:200]
    texts = [lines, translate(planted, lines)[0]]
    pair = [
        replace(each, parallel=each.encode([each.policy.tokenise(line) for line in own]))
        for each, own in zip(load_corpora(trained_run.folder / TOKENS), texts, strict=True)
    ]
    nothing = Sparse(tuple(len(each.words) + 1 for each in pair))
    table = back_translate(pair, nothing, replace(BRIEF, rounds=0))[0].table
    table = table.where((table.sources[:, 1] < 0) & (table.targets[:, 1] < 0))
    likely = table.where(table.features[:, 2] > np.log(0.5))
    found = zip(likely.sources[:, 0], likely.targets[:, 0], strict=True)
    spelt = {(pair[0].words[ours], pair[1].words[theirs]) for ours, theirs in found}
    assert len(spelt & {*planted.pairs("aa", "bb")}) > 45


def test_damaged_phrases_are_named(run):
    (path,) = (run.folder / PHRASES).iterdir()
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(clwe.ClweError, match="aa.bb.npz: damaged; remove it"):
        clwe.translate_text(run, ["."], settings=BRIEF)


def test_a_run_of_format_1_translates_a_file(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(translator, "TranslationSettings", lambda: BRIEF)
    folder, out = shutil.copytree(STORED / "train", tmp_path / "run"), tmp_path / "out.txt"
    main(["translate", str(folder), "--text", str(STORED / "aa.txt"), "--out", str(out)])
    lines = out.read_text("utf-8").splitlines()
    assert len(lines) == len((STORED / "aa.txt").read_text("utf-8").splitlines())
    run = clwe.load(folder)
    assert np.mean([w in run["bb"] for line in lines for w in run.tokenise(line, "bb")]) > 0.9
    assert "round 1 of" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("content", "more", "message"),
    [
        (b"ok\ncaf\xe9", [], "text.txt, line 2: byte 0xe9"),
        (b"\n \n", [], "text.txt: holds no text"),
        (b"ok", ["--out", "text.txt"], "exists already"),
        (b"ok", ["--out", "new.json"], "plain text"),
        (b"ok", ["--all"], "--text takes no words"),
        (b"ok", ["--to", "zz"], "has no language 'zz'"),
        (b"ok", [], "holds no aa text in tokens/"),
    ],
)
def test_faults_are_told_before_any_work(tmp_path, monkeypatch, capsys, content, more, message):
    monkeypatch.chdir(tmp_path)
    Path("text.txt").write_bytes(content)
    with pytest.raises(SystemExit):
        main(["translate", str(STORED / "align"), "--text", "text.txt", *more])
    assert message in capsys.readouterr().err
