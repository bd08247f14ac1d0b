import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import mlm_clwe as clwe
from mlm_clwe.cli.main import main
from mlm_clwe.gloss import morphs
from mlm_clwe.gloss.context import choose
from mlm_clwe.lm.checkpoint import Checkpoint
from mlm_clwe.run.answers import Answers
from mlm_clwe.run.layout import CHECKPOINT
from tests.run.spaces import planted_spaces, write_run

STORED = Path(__file__).parents[1] / "stored" / "format-1"


def test_words_get_their_true_meanings(trained_run, planted):
    true = dict(planted.pairs("bb", "aa"))
    sentences = clwe.gloss_text(trained_run, planted.sentences["bb"][:50], "bb", "aa")
    words = [word for each in sentences for word in each.words if word.status != "sign"]
    assert np.mean([word.meaning == true[word.word] for word in words]) > 0.8
    assert all("".join(word.morphs) == word.word for word in words)


def test_the_context_tells_the_true_meaning_from_another(trained_run, planted):
    """The word itself is hidden, and each rival is the true meaning somewhere else."""
    network = Checkpoint(trained_run.folder / CHECKPOINT).network()
    true, rows = dict(planted.pairs("aa", "bb")), trained_run["bb"].index
    sentences = [trained_run.tokenise(line, "aa") for line in planted.sentences["aa"]]
    right = np.array([rows[true.get(word, word)] for each in sentences for word in each])
    hidden = np.cumsum([0, *map(len, sentences[:-1])]) + 2
    candidates = np.c_[right, right]
    candidates[hidden, 0] = np.roll(right[hidden], 1)
    sentences = [[*each[:2], "hidden", *each[3:]] for each in sentences]
    choices = choose(network, sentences, candidates, np.zeros(candidates.shape), "aa", "bb")
    assert choices[hidden][candidates[hidden, 0] != right[hidden]].mean() > 0.55


def test_unknown_words_numbers_and_signs(trained_run, planted):
    misspelt = planted.words["aa"][20] + "x"
    blank, (_, words) = clwe.gloss_text(trained_run, ["", f"{misspelt} жук 12!"])
    assert blank.words == [] and clwe.gloss_text(trained_run, [""]) == [blank]
    assert [(word.status, bool(word.meaning)) for word in words] == [
        ("unknown", True),
        ("unknown", False),
        ("likely", True),
        ("sign", False),
    ]


def test_the_users_answer_beats_the_context(trained_run, planted, tmp_path):
    folder, answers = shutil.copytree(trained_run.folder, tmp_path / "run"), Answers()
    answers.add("aa", planted.words["aa"][0], "bb", "my own", True)
    answers.save(folder)
    ((_, (word,)),) = clwe.gloss_text(folder, planted.words["aa"][:1])
    assert word[2:] == ("my own", 1.0, "likely")


def test_affixes_that_many_stems_take_are_cut_off(monkeypatch):
    endings = ("", "ler", "de", "lerde")
    paradigms = {s: [s + e for e in endings] for s in ("evim", "köy", "göl", "şehir")}
    paradigms |= {s: [s, s + "ler", s + "de"] for s in ("gün", "yer")} | {"dede": ["dede"]}
    monkeypatch.setattr(morphs, "find_paradigms", lambda _: paradigms)
    cut = morphs.Segmenter(clwe.Embeddings("tr", ["a"], np.ones((1, 1)))).cut
    assert cut("köylerde") == ["köy", "ler", "de"]
    assert cut("günlerde") == ["gün", "ler", "de"]  # a form that the run lacks
    assert cut("dede") == ["dede"] and cut("günaydın") == ["günaydın"]


def test_columns_line_up_and_text_stays_text():
    words = [
        clwe.GlossedWord("犬たち", ["犬", "たち"], "dogs", 0.9, "likely"),
        clwe.GlossedWord("<b>", ["<b>"], "<script>", 0.1, "doubtful"),
        clwe.GlossedWord("zz", ["zz"], "", 0.0, "unknown"),
    ]
    sentences = [clwe.GlossedSentence("\x1b[2J<img>", words)]
    lines = clwe.format_glosses(sentences).splitlines()
    assert lines == ["[2J<img>", "犬-たち  <b>        zz", "dogs     <script>?  ***"]
    page = clwe.format_glosses(sentences, "html")
    assert "&lt;img&gt;" in page and "<img" not in page and "<script" not in page
    wrapped = clwe.format_glosses([clwe.GlossedSentence("", words * 20)]).splitlines()
    assert len(wrapped) > 3 and max(map(len, wrapped)) <= 100


@pytest.mark.parametrize("name", ["train", "align"])
def test_runs_of_format_1_gloss_a_file(name, tmp_path, capsys):
    out = tmp_path / "gloss.json"
    main(["gloss", str(STORED / name), str(STORED / "aa.txt"), "--out", str(out)])
    first = json.loads(out.read_text("utf-8"))[0]
    assert first["line"] == 1 and first["words"][0]["meaning"] in clwe.load(STORED / name)["bb"]
    assert ("has no LSTM" in capsys.readouterr().err) == (name == "align")


def test_a_weak_run_and_a_foreign_text_are_warned_of(trained_run, planted, caplog):
    run = clwe.load(trained_run.folder)
    run.pair().update(verdict="aligned", accuracy=60)
    clwe.gloss_text(run, planted.sentences["aa"][:20])
    assert not caplog.text
    run.pair().update(accuracy=20)
    clwe.gloss_text(run, planted.sentences["bb"][:20])
    assert "of little use" in caplog.text and "is it in that language" in caplog.text


def test_an_output_of_no_known_format_is_refused(capsys):
    with pytest.raises(SystemExit, match="1"):
        main(["gloss", "RUN", "text.txt", "--out", "gloss.csv"])
    assert "gloss.csv: name a .txt, .json or .html file" in capsys.readouterr().err


def test_a_curled_apostrophe_is_read_as_the_one_that_the_run_has(tmp_path):
    spaces = [replace(each, words=["'", *each.words[1:]]) for each in planted_spaces()]
    ((_, words),) = clwe.gloss_text(write_run(tmp_path, spaces), ["“dog’"])
    assert [word.word for word in words] == ["“", "dog", "'"]
