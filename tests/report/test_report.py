import json
import re
import shutil

import numpy as np
import pytest

from mlm_clwe.cli.main import main
from mlm_clwe.errors import ClweError
from mlm_clwe.io.lexicon import Lexicon
from mlm_clwe.report import geometry
from mlm_clwe.report.geometry import WordMap, neighbours
from mlm_clwe.report.page import write_report
from mlm_clwe.report.trust import what_to_trust
from mlm_clwe.run.answers import Answers
from tests.report.words import MARKUP, SOURCE, TARGET


def data_of(path, name):
    """The JSON in, or under, the element with this id."""
    pattern = rf'id="{name}".*?application/json">(.*?)</script>'
    return json.loads(re.search(pattern, path.read_text(encoding="utf-8"), re.S)[1])


def test_the_page_holds_the_run(report):
    source, target = data_of(report, "word-data")
    for own, other, words in ((source, target, TARGET), (target, source, SOURCE)):
        assert [other["words"][cells[0]] for cells in own["candidates"]] == words
    text = (report.parents[1] / "aa").read_text("utf-8")
    assert source["counts"] == [text.split().count(word) for word in SOURCE]
    assert [figure["data"][0]["y"] for figure in data_of(report, "training")] == [[5, 4], [90]]
    assert 'id="p_at_1">100.0%' in report.read_text(encoding="utf-8")
    assert MARKUP[1] not in report.read_text(encoding="utf-8")


def test_no_sentence_is_quoted_unasked(report, run, tmp_path):
    sentence = data_of(report, "example-data")[1]["sentences"][0]
    assert sentence in report.read_text(encoding="utf-8")
    private = tmp_path / "private.html"
    main(["report", str(run.folder), "--out", str(private), "--map-words", "1"])
    assert sentence not in private.read_text(encoding="utf-8")
    assert data_of(private, "example-data") == []


def test_pairs_that_the_run_was_told_are_kept_out_of_its_accuracy_curve(run, tmp_path):
    folder, answers = shutil.copytree(run.folder, tmp_path / "told"), Answers()
    answers.add("aa", "word0", "bb", "unseen", True)
    answers.save(folder)
    gold = Lexicon(list(zip(SOURCE, TARGET, strict=True)))
    page = write_report(folder, dictionary=gold, map_words=1, overwrite=True)
    assert set(data_of(page, "accuracy")[1]["data"][0]["y"]) == {100}
    assert "a translation for 1 of these queries" in page.read_text(encoding="utf-8")
    source, target = data_of(page, "word-data")
    given = source["candidates"][SOURCE.index("word0")][:2]
    assert given == [target["words"].index("unseen"), 100]


def test_a_page_is_not_overwritten_unasked(report, run):
    with pytest.raises(ClweError, match="exists already"):
        write_report(run)
    with pytest.raises(ClweError, match="must end in .html"):
        write_report(run, run.folder / "summary.json", overwrite=True)


@pytest.mark.parametrize(
    ("verdict", "accuracy", "start"),
    [
        ("failed", 4, "Do not trust"),
        ("uncertain", 12, "Trust no translation"),
        ("aligned", 25, "Take these translations as leads"),
        ("aligned", 70, "Use the likely entries"),
    ],
)
def test_trust_follows_the_verdict(verdict, accuracy, start):
    sentence = what_to_trust({"verdict": verdict, "accuracy": accuracy, "reason": "why"})
    assert sentence.startswith(start) and sentence.endswith(": why.")


@pytest.mark.parametrize("tile", [1, 3, 100])
def test_neighbours_go_by_cosine_and_leave_out_the_word(monkeypatch, tile):
    monkeypatch.setattr(geometry, "_TILE", tile)
    vectors = np.array([[1, 0], [50, 5], [1, 1], [-1, 0.1]])
    assert neighbours(vectors, 2).tolist() == [[1, 2], [0, 2], [1, 0], [2, 1]]
    assert neighbours(np.ones((3, 2)), 2).tolist() == [[1, 2], [0, 2], [0, 1]]
    assert neighbours(vectors[:1], 2).tolist() == [[]]


def test_a_word_off_the_map_is_placed_beside_its_likeness(run):
    word_map = WordMap([run["aa"].head(20)])
    places = word_map.place(run["bb"].matrix[:20])
    distances = np.linalg.norm(places[:, None] - word_map.points["aa"], axis=2)
    assert distances.argmin(axis=1).tolist() == list(range(20))
