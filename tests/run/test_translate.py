import csv
import io
import json
import subprocess
import sys

import pytest

from mlm_clwe.cli.main import main
from mlm_clwe.io.lexicon import read_lexicon
from mlm_clwe.run.run import load
from tests.run.spaces import ENGLISH, GERMAN, planted_run, planted_spaces, write_run


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return str(planted_run(tmp_path_factory.mktemp("run")).folder)


def pipe(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))


def test_a_look_up_imports_nothing_heavy(folder):
    program = (
        "import sys; from mlm_clwe.cli.main import main; main(sys.argv[1:]);"
        "assert not {'torch', 'scipy', 'pyarrow'} & set(sys.modules)"
    )
    arguments = ["translate", folder, "--from", "en", "--to", "de", "Dog", "horses", "--top", "1"]
    output = subprocess.check_output([sys.executable, "-c", program, *arguments], text=True)
    dog, horses = (line.split() for line in output.splitlines()[2:])
    assert dog[:2] == ["dog", "hund"] and "unseen" not in dog
    assert horses[:2] == ["horses", "pferd"] and "unseen" in horses


def test_words_come_from_standard_input(folder, monkeypatch, capsys):
    pipe(monkeypatch, "\ufeffMädchen\r\n\r\nhund 猫".encode())
    main(["translate", folder, "--to", "en", "--top", "1", "--format", "json"])
    captured = capsys.readouterr()
    assert [entry["target"] for entry in json.loads(captured.out)] == ["girl", "dog"]
    assert "猫" in captured.err


@pytest.mark.parametrize("name", ["lexicon.tsv", "lexicon.csv"])
def test_the_whole_lexicon_reads_back_as_a_dictionary(folder, tmp_path, name):
    main(["translate", folder, "--all", "--out", str(tmp_path / name)])
    assert list(read_lexicon(tmp_path / name).pairs) == list(zip(ENGLISH, GERMAN, strict=True))


@pytest.mark.parametrize(
    ("query", "words"),
    [("Dog.", ["dog"]), ("«dog»,", ["dog"]), ("dog,horse", ["dog", "horse"]), ("=", ["="])],
)
def test_a_query_is_cut_as_the_corpus_was(folder, query, words):
    run = load(folder)
    assert run.translate(query) == [entry for word in words for entry in run.translate(word)]
    assert [entry.source for entry in run.translate(query, top=1)] == words


def test_a_formula_stays_text(folder, capsys):
    main(["translate", folder, "=", "--top", "1", "--format", "csv"])
    assert list(csv.reader(io.StringIO(capsys.readouterr().out)))[1][:2] == ["'=", "'@"]


def test_a_threshold_keeps_the_confident_candidates(folder, capsys):
    main(["translate", folder, "dog", "--min-confidence", "0.3", "--format", "json"])
    assert [entry["target"] for entry in json.loads(capsys.readouterr().out)] == ["hund"]


def test_a_failed_run_answers_with_a_warning(tmp_path, capsys):
    write_run(tmp_path, planted_spaces(noise=100))
    main(["translate", str(tmp_path), "dog"])
    captured = capsys.readouterr()
    assert captured.out.count("dog") == 5
    assert "'failed': about" in captured.err and "known pairs" in captured.err


def test_bad_requests_get_one_line(folder, tmp_path, monkeypatch, capsys):
    (tmp_path / "edited.tsv").write_text("mine")
    pipe(monkeypatch, b"")
    for arguments, message in [
        ([], "--all"),
        (["dog", "--to", "fr"], "no language 'fr'"),
        (["--all", "--out", str(tmp_path / "edited.tsv")], "exists already"),
        (["--all", "--out", str(tmp_path / "draft.xml")], ".xml files cannot be written"),
    ]:
        with pytest.raises(SystemExit, match="1"):
            main(["translate", folder, *arguments])
        (line,) = capsys.readouterr().err.splitlines()
        assert message in line
    assert (tmp_path / "edited.tsv").read_text() == "mine"


def test_a_table_of_known_words_has_no_empty_column(folder, capsys):
    main(["translate", folder, "--to", "de", "dog"])
    header, rule = capsys.readouterr().out.splitlines()[:2]
    assert len(header.split()) == len(rule.split()) == 5
