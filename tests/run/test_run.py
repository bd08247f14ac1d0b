import json

import numpy as np
import pytest
import torch

from mlm_clwe.embeddings import Embeddings, unit_rows
from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import check_new_folder
from mlm_clwe.io.vector_files import read_vectors
from mlm_clwe.run import neighbourhoods
from mlm_clwe.run import run as run_module
from mlm_clwe.run.run import load
from mlm_clwe.text.policy import TextPolicy
from tests.run.spaces import ENGLISH, GERMAN, planted_run, planted_spaces, write_run


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return planted_run(tmp_path_factory.mktemp("run"))


def dense_csls(source, target, head=None):
    cosines = unit_rows(source.matrix) @ unit_rows(target.matrix).T
    return 2 * cosines - np.sort(cosines[:head], axis=0)[-10:].mean(0)


def test_the_folder_holds_the_vectors_and_the_summary(run):
    for original in planted_spaces():
        for found in (
            run[original.language],
            read_vectors(run.folder / "vectors" / f"{original.language}.vec"),
        ):
            assert list(found.words) == list(original.words)
            np.testing.assert_array_equal(found.matrix, original.matrix)
    summary = json.loads((run.folder / "summary.json").read_text())
    assert summary["format_version"] == 1
    assert summary["languages"] == ["en", "de"]
    assert summary["processes"] == 1


@pytest.mark.parametrize(("source", "target"), [("en", "de"), ("de", "en")])
def test_candidates_follow_dense_csls_at_any_block_size(run, monkeypatch, source, target):
    expected = np.argsort(-dense_csls(run[source], run[target]))[:, :3].ravel().tolist()
    for block in (1, 10**6):
        monkeypatch.setattr(run_module, "BLOCK_SCORES", block)
        assert [run[target].index[e.target] for e in run.lexicon(source, target, top=3)] == expected


def test_large_vocabularies_take_penalties_among_frequent_words(tmp_path, monkeypatch):
    monkeypatch.setattr(neighbourhoods, "EXACT_PAIRS", 0)
    monkeypatch.setattr(neighbourhoods, "FREQUENT_WORDS", 50)
    run = planted_run(tmp_path)
    expected = np.argsort(-dense_csls(run["en"], run["de"], head=50))[:, :2].ravel().tolist()
    assert [run["de"].index[e.target] for e in run.lexicon(top=2)] == expected


def test_two_languages_beside_the_first_look_up_as_a_run_of_their_own(tmp_path, monkeypatch):
    english, german = planted_spaces(noise=1.0)
    french = Embeddings("fr", english.words, planted_spaces(noise=-1.0)[0].matrix)
    french.matrix[7] = 0
    three = write_run(tmp_path / "three", [english, german, french])
    two = write_run(tmp_path / "two", [german, french])
    assert not list(three.folder.glob("lookup/de.fr.*"))
    two.pair().update({name: three.pair("de", "fr")[name] for name in ("accuracy", "evidence")})
    monkeypatch.setattr(run_module, "BLOCK_SCORES", 2000)
    for direction in (("de", "fr"), ("fr", "de")):
        found, expected = (list(run.lexicon(*direction, top=2)) for run in (three, two))
        assert [entry[:3] for entry in found] == [entry[:3] for entry in expected]
        gaps = [abs(a.confidence - b.confidence) for a, b in zip(found, expected, strict=True)]
        assert np.mean(gaps) < 0.005
    assert three.translate("dog", "fr", "de")[0].target == "hund"


def test_queries_follow_the_text_policy(run):
    assert run.translate("DOG")[0][:3] == ("dog", "hund", 1)
    assert run.translate("MA\u0308DCHEN", "de")[0][:2] == ("mädchen", "girl")
    assert run.tokenise("The Dog's", "en") == ["the", "dog", "'", "s"]


def test_an_unseen_word_borrows_from_its_spelling_and_is_marked(run):
    best = run.translate("horses", target="de")[0]
    assert (best.target, best.unseen) == ("pferd", True)
    assert not run.translate("horse")[0].unseen
    assert not run.vector("猫", "en").any()
    assert run.translate("猫") == run.translate("") == []


def test_confidence_is_higher_for_a_clear_winner(tmp_path):
    english, german = planted_spaces()
    german.matrix[-1] = german["hund"] + 0.01
    run = write_run(tmp_path, [english, german])
    clear, second = run.translate("horse", top=2)
    contested = run.translate("dog")[0]
    assert 1 >= clear.confidence > contested.confidence > second.confidence >= 0
    kept = run.lexicon(words=["dog", "horse"], min_confidence=clear.confidence)
    assert list(kept) == [clear]


def test_confidence_follows_the_verdict_and_the_spelling_of_an_unseen_word(run):
    known, form, stranger = (run.translate(word)[0] for word in ("horse", "horses", "xorqzvk"))
    assert known.target == form.target == stranger.target
    assert known.confidence > form.confidence > 0.5 > stranger.confidence
    doubted = load(run.folder)
    doubted.pair()["accuracy"] = 2
    assert doubted.translate("horse")[0].confidence < known.confidence - 0.2


def test_zero_vectors_never_win_and_tiny_vocabularies_clamp(tmp_path):
    source = Embeddings("no", ["a", "b"], np.array([[1, 0], [0, 0]]))
    target = Embeddings("pt-BR", ["x", "y"], np.array([[0, 0], [-1, 0]]))
    run = write_run(tmp_path, [source, target])
    (only,) = run.lexicon(top=99)
    assert only[:2] == ("a", "y")
    assert 0 <= only.confidence <= 1
    assert run.verdict == "failed"


def test_to_torch_pads_and_knows_all_languages(run):
    table = run.to_torch()
    ids = table.encode(["Dog zzz", "horse", ""], "en")
    assert ids.tolist() == [[2 + ENGLISH.index("dog"), 1], [2 + ENGLISH.index("horse"), 0], [0, 0]]
    vectors = table.embedding(table.encode(["Hund", "hund pferd"], "de"))
    torch.testing.assert_close(vectors[0, 0], torch.tensor(run["de"]["hund"]))
    assert not vectors[0, 1].any()
    assert not table.embedding.weight.requires_grad
    assert run.to_torch("de", freeze=False).ids["de"]["hund"] == 2 + GERMAN.index("hund")


def test_each_language_keeps_its_own_policy(tmp_path):
    write_run(tmp_path, planted_spaces(), {"en": TextPolicy(letters="'"), "de": TextPolicy("tr")})
    run = load(tmp_path)
    assert run.tokenise("I'm", "en") == ["i'm"]
    assert run.tokenise("I'm", "de") == ["ı", "'", "m"]


def test_wrong_requests_are_named(run):
    for call, message in [
        (lambda: run["fr"], "no language 'fr'; it has en, de"),
        (lambda: run.translate("dog", "en", "en"), "both 'en'"),
        (lambda: run.translate("dog", top=0), "1 or more"),
        (lambda: run.lexicon(min_confidence=80), "between 0 and 1"),
        (lambda: load(run.folder / "vectors"), "not a finished run"),
    ]:
        with pytest.raises(ClweError, match=message):
            call()


def test_a_newer_format_is_refused_by_name(tmp_path):
    (tmp_path / "summary.json").write_text('{"format_version": 7}')
    with pytest.raises(ClweError, match="format 7 is newer"):
        load(tmp_path)


@pytest.mark.parametrize(
    "name", ["summary.json", "lookup/en.json", "lookup/de.npy", "lookup/en.de.npz"]
)
def test_a_damaged_file_is_named(tmp_path, name):
    planted_run(tmp_path)
    for content in ((tmp_path / name).read_bytes()[:150], b"", b"[]"):
        (tmp_path / name).write_bytes(content)
        with pytest.raises(ClweError, match=name):
            load(tmp_path).translate("dog")


def test_bad_vectors_leave_the_earlier_results_whole(tmp_path):
    planted_run(tmp_path)
    english, german = planted_spaces()
    with pytest.raises(ClweError, match="en has 32 dimensions and de has 5"):
        write_run(tmp_path, [english, Embeddings("de", german.words, german.matrix[:, :5])])
    assert load(tmp_path).translate("dog")[0].target == "hund"


def test_only_a_new_or_empty_folder_may_take_a_run(run, tmp_path):
    check_new_folder(tmp_path)
    check_new_folder(tmp_path / "new")
    with pytest.raises(ClweError, match="in use"):
        check_new_folder(run.folder)
    with pytest.raises(ClweError, match="is a file"):
        check_new_folder(run.folder / "summary.json")
