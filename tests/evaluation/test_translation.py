import json
import subprocess
import sys

import numpy as np
import pytest

from mlm_clwe.cli.main import main
from mlm_clwe.embeddings import Embeddings, unit_rows
from mlm_clwe.errors import ClweError
from mlm_clwe.evaluation.translation import evaluate, evaluate_lexicon
from mlm_clwe.io.lexicon import Lexicon
from mlm_clwe.io.vector_files import write_vectors
from mlm_clwe.run.answers import Answers
from tests.evaluation.planted import numbered_pair, write_pairs, write_run


def on_circle(language, angles):
    radians = np.radians(list(angles.values()))
    return Embeddings(language, list(angles), np.stack([np.cos(radians), np.sin(radians)], 1))


ENGLISH = on_circle("en", {"dog": 0, "cat": 40, "hotel": 100, "bird": 200})
GERMAN = on_circle("de", {"hund": 1, "köter": 35, "katze": 50, "hotel": 101, "maus": 190})
GOLD = Lexicon(
    [("dog", "hund"), ("dog", "katze"), ("cat", "katze"), ("hotel", "hotel")]
    + [("bird", "vogel"), ("mouse", "maus")]
)


def test_scores_worked_out_by_hand():
    # dog finds its answers at ranks 1 and 3, cat at 2, hotel at 1; bird and mouse are uncovered.
    scores = evaluate(ENGLISH, GERMAN, GOLD, retrieval="nn")
    assert (scores["p_at_1"], scores["p_at_5"], scores["mrr"]) == (66.67, 100, 83.33)
    assert scores["map"] == round(100 * ((1 + 2 / 3) / 2 + 1 / 2 + 1) / 3, 2)
    assert (scores["coverage"], scores["p_at_1_all_queries"]) == (60, 40)
    assert scores["without_identical"]["p_at_1"] == 50
    assert scores["missing"]["translation_missing"] == {"queries": 1, "examples": ["bird"]}
    assert scores["missing"]["source_missing"] == {"queries": 1, "examples": ["mouse"]}


def test_closed_list_removes_the_distractor():
    scores = evaluate(ENGLISH, GERMAN, GOLD, retrieval="nn", closed_list=True)
    assert (scores["p_at_1"], scores["candidates"]) == (100, 3)


def test_seed_overlap_is_counted_and_scored_apart():
    seed = Lexicon([("Dog", "Hund"), ("hotel", "maus"), ("fish", "fisch")])
    overlap = evaluate(ENGLISH, GERMAN, GOLD, retrieval="nn", seed_dictionary=seed)["seed_overlap"]
    assert (overlap["pairs"], overlap["queries"]) == (1, 2)
    assert (overlap["unseen"]["queries"], overlap["unseen"]["p_at_1"]) == (1, 0)


def test_csls_and_bands_equal_the_dense_formula():
    source, target = numbered_pair(600, noise=1.5)
    cosines = unit_rows(source.matrix) @ unit_rows(target.matrix).T
    csls = 2 * cosines - np.sort(cosines, axis=0)[-10:].mean(axis=0)
    ranks = (csls > csls.diagonal()[:, None]).sum(axis=1) + 1
    gold = Lexicon(list(zip(source.words, target.words, strict=True)))
    scores = evaluate(source, target, gold, depth=600)
    assert 10 < scores["p_at_1"] < 90
    for k in (1, 5, 10):
        assert scores[f"p_at_{k}"] == pytest.approx(100 * (ranks <= k).mean(), abs=0.01)
    assert scores["mrr"] == pytest.approx(100 * (1 / ranks).mean(), abs=0.01)
    assert [band["ranks"] for band in scores["bands"]] == [[1, 250], [251, 500], [501, 600]]
    assert scores["bands"][2]["p_at_1"] == (ranks[500:] == 1).sum()


def test_a_zero_query_is_wrong():
    source = Embeddings("en", ["dog", "cat"], np.array([[0, 0], [1, 1]]))
    scores = evaluate(source, GERMAN, Lexicon([("dog", word) for word in GERMAN.words]))
    assert scores["p_at_10"] == 0


def test_different_dimensions_are_named():
    with pytest.raises(ClweError, match="en has 2 dimensions and bb has 24"):
        evaluate(ENGLISH, numbered_pair(5, 0)[1], GOLD)


def test_induced_lexicon_is_judged_on_gold_source_words():
    induced = Lexicon([("Dog", "hund"), ("cat", "köter"), ("tree", "baum")])
    scores = evaluate_lexicon(induced, GOLD)
    assert (scores["precision"], scores["recall"], scores["f1"]) == (50, 16.67, 25)
    assert scores["unjudged_pairs"] == 1
    with pytest.raises(ClweError, match="swapped"):
        evaluate_lexicon(induced.reversed(), GOLD)


def test_an_induced_lexicon_is_scored_without_torch(tmp_path):
    gold = write_pairs(tmp_path / "gold.tsv", GOLD.pairs)
    code = "import sys; sys.modules['torch'] = None; import mlm_clwe.cli.main as m; m.main()"
    options = ["evaluate", "--induced", gold, "--dictionary", gold, "--json"]
    printed = subprocess.check_output([sys.executable, "-c", code, *options])
    assert json.loads(printed)["induced"]["f1"] == 100


def test_an_induced_lexicon_follows_the_languages(tmp_path):
    gold = write_pairs(tmp_path / "gold.tsv", [("tr", "en"), ("IŞIK", "Light")])
    assert evaluate_lexicon(Lexicon([("light", "ışık")]), gold, ("en", "tr"))["f1"] == 100


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluate")
    pair = numbered_pair(80, noise=1.5)
    write_run(folder / "run", pair)
    for side in pair:
        write_vectors(side, folder / f"{side.language}.vec")
    gold = list(zip(pair[0].words, pair[1].words, strict=True))
    write_pairs(folder / "gold.tsv", [*gold, ("absent", "b1")])
    return folder, evaluate(*pair, folder / "gold.tsv")


@pytest.mark.parametrize("vectors", [["aa.vec", "bb.vec"], ["run"]])
def test_files_and_runs_score_as_the_vectors_do(files, vectors, capsys, monkeypatch):
    folder, expected = files
    monkeypatch.chdir(folder)
    main(["evaluate", *vectors, "--dictionary", "gold.tsv", "--json"])
    assert json.loads(capsys.readouterr().out) == expected
    assert evaluate(*vectors, dictionary="gold.tsv") == expected


def test_the_table_shows_every_measure(files, capsys, monkeypatch):
    folder, expected = files
    monkeypatch.chdir(folder)
    options = "--dictionary gold.tsv --seed-dictionary gold.tsv --induced gold.tsv --geometry"
    main(["evaluate", "run", *options.split()])
    table = " ".join(capsys.readouterr().out.split())
    assert f"P@1 {expected['p_at_1']:g} 95% interval" in table
    for row in ("source missing 1 absent", "overlap: pairs 80", "induced: F1 100", "words 80"):
        assert row in table


def test_a_cut_off_is_named_beside_the_missing_words(files, capsys, monkeypatch):
    monkeypatch.chdir(files[0])
    main(["evaluate", "aa.vec", "bb.vec", "--dictionary", "gold.tsv", "--max-words", "10"])
    assert "both missing or beyond the cut-off" in capsys.readouterr().out


def test_the_pairs_that_a_run_was_given_count_as_its_seed(tmp_path):
    run, answers = write_run(tmp_path / "run", numbered_pair(20, noise=0.1)), Answers()
    answers.add("aa", "a1", "bb", "b1", True)
    answers.add("aa", "a2", "bb", "b2", False)
    answers.save(run.folder)
    gold = Lexicon([("b1", "a1"), ("b2", "a2")])
    assert evaluate(run, dictionary=gold, languages=("bb", "aa"))["seed_overlap"]["pairs"] == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run --from bb --dictionary gold.tsv", "swapped"),
        ("aa.vec --dictionary gold.tsv", "two sets of vectors, or one run"),
        ("--dictionary gold.tsv", "two vector files, or one run"),
        ("run --to cc --dictionary gold.tsv", "no language 'cc'"),
        ("run --dictionary absent.tsv", "absent.tsv"),
        ("run", "name a measure"),
    ],
)
def test_bad_input_gets_one_line(files, arguments, cause, capsys, monkeypatch):
    monkeypatch.chdir(files[0])
    with pytest.raises(SystemExit, match="1"):
        main(["evaluate", *arguments.split()])
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
