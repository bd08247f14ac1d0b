"""Spoilt text gives what the clean text gives, or a refusal that shows the line."""

import json
import logging
import random

import pytest

from mlm_clwe.cli.main import main
from mlm_clwe.corpus import reading
from mlm_clwe.corpus.prepare import check_sources, prepare_corpora, read_corpora
from mlm_clwe.corpus.settings import CorpusSettings
from mlm_clwe.corpus.synthetic import generate_languages
from mlm_clwe.errors import ClweError
from mlm_clwe.text.policy import TextPolicy
from tests.corpus.helpers import sentences_of, write

LANGUAGES = generate_languages(words=150, sentences=900)
HUB, MORE_HUB = LANGUAGES.sentences["aa"][:400], LANGUAGES.sentences["aa"][400:]
OWN = LANGUAGES.sentences["bb"][:400]


def sources(folder, lines, hub=HUB):
    texts = {"aa": hub, "bb": lines}
    return {name: write(folder / f"{name}.txt", "\n".join(texts[name])) for name in texts}


def read(folder, lines, hub=HUB, **settings):
    return read_corpora(sources(folder, lines, hub), CorpusSettings(**settings))[1]


def tokenised(lines):
    return [TextPolicy().tokenise(line) for line in lines]


def mixed(*groups):
    lines = [line for group in groups for line in group]
    return random.Random(0).sample(lines, len(lines))


@pytest.mark.parametrize(
    ("added", "note"),
    [
        (MORE_HUB[:20], "sentences in aa: 20, such as"),
        (MORE_HUB, "sentences in aa: 500"),
        (HUB, "sentences in aa: 400"),
        (OWN[:5] * 100, "repeats of earlier sentences: 500"),
        ([line.upper() for line in OWN], "repeats of earlier sentences: 400"),
        (["<p>Go</p>"] * 3, "lines with markup: 3, such as '<p>Go</p>' ("),
        (["12", "* * *"] * 200, "lines with no words: 400"),
    ],
)
def test_what_spoils_a_text_is_left_out_and_counted(tmp_path, caplog, added, note):
    with caplog.at_level(logging.INFO, "mlm_clwe"):
        corpus = read(tmp_path, mixed(OWN, added))
    assert sorted(sentences_of(corpus)) == sorted(tokenised(OWN))
    assert f"bb: left out {note}" in caplog.text
    assert "aa: left out" not in caplog.text


def test_repeats_and_foreign_lines_are_found_in_later_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "BLOCK_CHARACTERS", 15_000)
    assert sentences_of(read(tmp_path, OWN + MORE_HUB[:99] + OWN, workers=1)) == tokenised(OWN)


def test_a_few_repeats_and_ordinary_signs_stay(tmp_path):
    lines = [*OWN, OWN[0], "At 8:30 PM it was 3 < 4 (and/or [so]) at http://a.org/b_c.", "1. Go."]
    assert sentences_of(read(tmp_path, lines)) == tokenised(lines)


def test_tone_numbers_are_no_labels(tmp_path):
    lines = [line.replace(" ", "35 ")[:-1] + "21" for line in OWN]
    assert sentences_of(read(tmp_path, lines)) == tokenised(lines)


def test_a_close_relative_stays_whole(tmp_path):
    respelt = dict(LANGUAGES.pairs("aa", "bb")[5::4])
    lines = [" ".join(respelt.get(word, word) for word in words) for words in tokenised(MORE_HUB)]
    assert sentences_of(read(tmp_path, lines)) == tokenised(lines)


def test_an_added_language_is_cleaned_of_those_beside_it(tmp_path):
    files, settings = sources(tmp_path, mixed(OWN, MORE_HUB[:99])), CorpusSettings()
    hub = read_corpora({"aa": files["aa"]})
    (corpus,) = prepare_corpora({"bb": files["bb"]}, settings, tmp_path / "tokens", beside=hub)
    assert corpus.sentences == len(OWN)
    with pytest.raises(ClweError, match="also the aa text"):
        check_sources({"bb": files["aa"]}, settings, beside=hub)


def tagged(form):
    return lambda line, number: " ".join(form.format(word) for word in line.split())


NOT_PROSE = {
    "reference column": lambda line, number: f"MAT 1:{number}\t{line}",
    "references in part": lambda line, number: f"1 Kings 1:{number} " * (number < 99) + line,
    "numbers": lambda line, number: f"{number} {line}",
    "reference at the end": lambda line, number: f"{line} (Mat 1:{number})",
    "speakers": lambda line, number: f"ANN: {line}",
    "bars": lambda line, number: f"{MORE_HUB[number]} ||| {line}",
    "JSON": lambda line, number: json.dumps({"text": line * 30}),
    "tags": lambda line, number: f"<p>{line}</p>",
    "emphasis": lambda line, number: f"**{line}**",
    "markers": lambda line, number: f"\\v {number} {line}",
    "slashes": tagged("{}/n"),
    "capitals": tagged("{}-NOUN"),
    "word list": lambda line, number: line.split()[0],
}


@pytest.mark.parametrize("kind", NOT_PROSE)
def test_text_that_is_not_prose_is_refused_with_its_line(tmp_path, kind):
    lines = [NOT_PROSE[kind](line, number) for number, line in enumerate(OWN)]
    with pytest.raises(ClweError, match=r"bb.txt, line 1: not prose.*save the text alone"):
        check_sources(sources(tmp_path, lines), CorpusSettings())


def test_two_languages_on_a_line_are_refused_whatever_parts_them(tmp_path):
    lines = [f"{own} {other}" for own, other in zip(OWN, MORE_HUB, strict=False)]
    with pytest.raises(ClweError, match="bb.txt: not prose.*half in aa"):
        check_sources(sources(tmp_path, lines), CorpusSettings())


def test_words_that_an_editor_put_in_braces_are_no_markup(tmp_path):
    lines = [line + " {ס}" if number % 5 == 0 else line for number, line in enumerate(OWN)]
    assert read(tmp_path, lines).sentences == len(OWN)


def test_signs_that_the_user_names_or_tokenised_are_no_markup(tmp_path):
    lines = [tagged("{}=ka")(line, 0) for line in OWN]
    assert read(tmp_path, lines, tokeniser="whitespace").sentences == len(OWN)
    assert read(tmp_path, lines, letters="=").sentences == len(OWN)


@pytest.mark.parametrize("lines", [HUB, HUB[::-1], HUB[:200], HUB[:300] + MORE_HUB[:100]])
def test_one_text_for_two_languages_is_refused(tmp_path, lines):
    with pytest.raises(ClweError, match="give each language a text of its own"):
        check_sources(sources(tmp_path, lines), CorpusSettings())


def test_a_dry_run_says_what_it_would_leave_out(tmp_path, capsys):
    texts = [f"{name}={path}" for name, path in sources(tmp_path, OWN + MORE_HUB[:50]).items()]
    main(["train", *texts, "--no-lstm", "--dry-run", "--out", str(tmp_path / "run")])
    assert "bb: left out sentences in aa: 50, such as" in capsys.readouterr().out


@pytest.mark.parametrize("apostrophe", "'’")
def test_an_apostrophe_that_is_a_letter_stays_in_its_words(tmp_path, caplog, apostrophe):
    lines = [line.replace("o", f"o{apostrophe}") for line in OWN]
    with caplog.at_level(logging.INFO, "mlm_clwe"):
        corpus = read(tmp_path, lines)
    assert sentences_of(corpus) == [[w.replace("o", "o'") for w in s] for s in tokenised(OWN)]
    assert "bb: the apostrophe is a letter" in caplog.text
    assert "'" in read(tmp_path, lines, tokeniser="words").policy.tokenise("o'a")


def test_quotation_marks_stay_apart_from_words_with_an_apostrophe(tmp_path):
    lines = [line.replace("ka", "k'a") for line in OWN]
    lines[::5] = ["'{}' {}".format(*line.split(" ", 1)) for line in lines[::5]]
    assert read(tmp_path, lines).policy.tokenise("'K'ato' si") == ["'", "k'ato", "'", "si"]


@pytest.mark.parametrize("joined", ["l'{}", "{}'s"])
def test_an_apostrophe_beside_a_clitic_still_cuts(tmp_path, joined):
    lines = [joined.format(line.split()[1].strip(",")) + f" {line}" for line in OWN]
    assert sentences_of(read(tmp_path, lines)) == tokenised(lines)
