import csv
import json
import shutil
import subprocess
import sys
import unicodedata
from itertools import product
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import mlm_clwe as clwe
from mlm_clwe.cli.main import main
from mlm_clwe.corpus.known_pairs import certain_pairs, read_known
from mlm_clwe.dictionary.entries import Entry, Meaning
from mlm_clwe.dictionary.paradigms import find_paradigms
from mlm_clwe.run.answers import Answers
from tests.run.spaces import write_run

STORED = Path(__file__).parents[1] / "stored" / "format-1"
STEMS = ["".join(letters) for letters in product("kmpt", "aeiou", "lrsn", "o")]
ENDINGS = ["", "ta", "ssä", "n"]
GLOSSES = [f"{stem[::-1]}é" for stem in STEMS]
STRANGER = "kalolle"  # spelt like a form of `kalo`, but used otherwise
FORMATS = ["lift", "sfm", "csv", "tsv"]


def spaces():
    rng = np.random.default_rng(0)
    meanings = rng.normal(size=(len(STEMS), 64))
    forms = [stem + ending for ending in ENDINGS for stem in STEMS]
    vectors = np.tile(meanings, (len(ENDINGS), 1)) + 0.5 * rng.normal(size=(len(forms), 64))
    others = rng.normal(size=(2, 64))
    return [
        clwe.Embeddings("en", [*GLOSSES, "odd", "7"], np.r_[meanings, others]),
        clwe.Embeddings("fi", [*forms, STRANGER, "7"], np.r_[vectors, others]),
    ]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return write_run(tmp_path_factory.mktemp("run"), spaces())


def write(run, path, *options):
    main(["translate", str(run.folder), "--from", "fi", "--all", "--out", str(path), *options])
    return path


@pytest.mark.parametrize("step", [1, -1], ids=["suffixes", "prefixes"])
def test_forms_stand_under_their_stem(step):
    own = spaces()[1]
    own = clwe.Embeddings("fi", [word[::step] for word in own.words], own.matrix)
    expected = {stem[::step]: [(stem + end)[::step] for end in ENDINGS] for stem in STEMS}
    assert find_paradigms(own) == expected | {word: [word] for word in own.words[-2:]}


def test_words_with_nothing_in_common_stay_apart():
    assert find_paradigms(clwe.Embeddings("zh", ["猫", "狗"], np.eye(2))) == {
        "猫": ["猫"],
        "狗": ["狗"],
    }


def test_an_entry_has_its_forms_and_ranked_meanings(run):
    entries = clwe.draft_dictionary(run, "fi").entries
    assert [entry.headword for entry in entries] == [*STEMS, STRANGER]
    assert [entry.meanings[0].word for entry in entries] == [*GLOSSES, "odd"]
    assert entries[0].forms == dict.fromkeys(["kalo", "kalota", "kalossä", "kalon"])
    confidences = [meaning.confidence for meaning in entries[0].meanings]
    assert len(confidences) == 3 and confidences == sorted(confidences, reverse=True)
    assert not clwe.draft_dictionary(run, "fi", min_confidence=1).entries


def test_a_meaning_is_listed_in_one_form(run):
    meanings = clwe.draft_dictionary(run, "en").entries[0].meanings
    assert [word for word, _ in meanings if word.startswith("kalo")] == ["kalo"]


def test_only_an_answer_for_the_headword_is_certain(run, tmp_path):
    folder, answers = shutil.copytree(run.folder, tmp_path / "run"), Answers()
    answers.add("fi", STEMS[0], "en", "fish", True)
    answers.add("fi", STEMS[0], "en", GLOSSES[0], False)
    answers.add("fi", STEMS[1] + "n", "en", "reef", True)
    answers.save(folder)
    first, second, *_ = clwe.draft_dictionary(folder, "fi").entries
    assert first.meanings[0] == ("fish", 1) and GLOSSES[0] not in dict(first.meanings)
    assert dict(second.meanings)["reef"] < 1


def test_the_table_keeps_its_columns_and_rows(run, tmp_path):
    with write(run, tmp_path / "all.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert list(rows[0])[:6] == ["source", "target", "rank", "confidence", "cosine", "unseen"]
    assert [row["source"] for row in rows] == list(run["fi"].words)
    assert [row["headword"] for row in rows[:-2]] == STEMS * len(ENDINGS)


def known(run, path):
    languages = [run["en"], run["fi"]]
    lexicon = read_known(path, "utf-8", "en", "fi", lambda: languages)
    return list(lexicon.pairs), certain_pairs(lexicon, languages, "fi")


@pytest.mark.parametrize("style", FORMATS)
def test_an_untouched_draft_vouches_for_nothing(run, tmp_path, style):
    entries = [
        entry._replace(meanings=[Meaning(word, 0.99) for word, _ in entry.meanings[:1]])
        for entry in clwe.draft_dictionary(run, "fi").entries
    ]
    clwe.write_dictionary(clwe.Draft("fi", "en", entries), path := tmp_path / f"draft.{style}")
    # FLEx stores accents apart.
    path.write_text(
        path.read_text("utf-8").replace("é", unicodedata.normalize("NFD", "é"), 1), "utf-8"
    )
    learnt, certain = known(run, path)
    assert len(learnt) == len(entries) and learnt[1] == (GLOSSES[1], STEMS[1]) and not certain


@pytest.mark.parametrize("style", FORMATS)
def test_corrections_come_back_as_known_pairs(run, tmp_path, style):
    path = write(run, tmp_path / f"draft.{style}", "--top", "1")
    text = path.read_text("utf-8").replace(GLOSSES[0], "odd", 1)
    mark = f"Unchecked guess: {GLOSSES[1]}" if style in ("lift", "sfm") else f"{GLOSSES[1]}\n"
    path.write_text(text.replace(mark, "\n", 1), "utf-8")
    pairs = [("odd", STEMS[0]), (GLOSSES[1], STEMS[1])]
    assert known(run, path) == (pairs, pairs)


def test_a_definition_corrects_a_gloss_and_later_guesses_do_not_teach(run, tmp_path):
    path = write(run, tmp_path / "draft.sfm")
    lexicon = clwe.read_lexicon(path)
    assert sum(chance > 0 for chance in lexicon.chances.values()) == len(STEMS) + 1 < len(lexicon)
    path.write_text(path.read_text("utf-8").replace("\\sn 1\n", "\\sn 1\n\\de odd\n", 1), "utf-8")
    assert known(run, path)[1] == [("odd", STEMS[0])]


def test_a_table_of_the_release_gives_no_guess_as_an_answer(run, tmp_path):
    rows = ["source,target,rank,confidence,cosine,unseen", "odd,kalo,1,0.97,0.8,0", "7,7,1,1.0,1,0"]
    (tmp_path / "old.csv").write_text("\n".join(rows))
    assert known(run, tmp_path / "old.csv") == ([("odd", "kalo"), ("7", "7")], [("7", "7")])


@pytest.mark.parametrize(("label", "number"), [("confidence", ""), ("rank", "1")])
def test_a_guess_stays_one_without_its_confidence(run, tmp_path, label, number):
    rows = [f"source,target,{label},unchecked", f"kalo,odd,{number},odd", f"karo,odd,{number},"]
    (tmp_path / "cut.csv").write_text("\n".join(rows))
    assert known(run, tmp_path / "cut.csv")[1] == [("odd", "karo")]


def test_text_stays_text(tmp_path):
    entry = Entry("=a<b>&", {"=a<b>&": 2}, [Meaning("c", 1)], ["x\x01\n\\lx y"])
    for style in ("lift", "sfm", "csv"):
        clwe.write_dictionary(clwe.Draft("zh_Hans", "en", [entry]), tmp_path / f"a.{style}")
        assert clwe.read_lexicon(tmp_path / f"a.{style}").pairs == (("=a<b>&", "c"),)
    assert (
        ElementTree.parse(tmp_path / "a.lift").find("*/lexical-unit/form").get("lang") == "zh-Hans"
    )
    assert (tmp_path / "a.sfm").read_text("utf-8").count("\n\\lx") == 1
    assert "\n'=a" in (tmp_path / "a.csv").read_text("utf-8")
    with pytest.raises(clwe.ClweError, match="exists already"):
        clwe.write_dictionary(clwe.Draft("fi", "en", []), tmp_path / "a.lift")


def test_a_run_of_the_release_gives_counts_and_examples_without_torch(tmp_path):
    program = (
        "import sys; from mlm_clwe.cli.main import main; main(sys.argv[1:]);"
        "assert 'torch' not in sys.modules"
    )
    arguments = ["translate", STORED / "train", "--all", "--examples", "--format", "json"]
    entries = json.loads(subprocess.check_output([sys.executable, "-c", program, *arguments]))
    tokens = clwe.load(STORED / "train").tokenise((STORED / "aa.txt").read_text("utf-8"), "aa")
    assert entries and all(entry["examples"] for entry in entries)
    for entry in entries:
        assert entry["forms"] == {form: tokens.count(form) for form in entry["forms"]}
        assert all(set(example.split()) & set(entry["forms"]) for example in entry["examples"])
    assert not any(entry.examples for entry in clwe.draft_dictionary(STORED / "train").entries)


def test_a_run_without_text_has_no_examples():
    assert clwe.draft_dictionary(STORED / "align").entries
    with pytest.raises(clwe.ClweError, match="holds no aa text"):
        clwe.draft_dictionary(STORED / "align", examples=1)


def test_entries_need_the_whole_vocabulary(run, capsys):
    with pytest.raises(SystemExit):
        main(["translate", str(run.folder), "kalo", "--format", "lift"])
    assert "need --all" in capsys.readouterr().err
