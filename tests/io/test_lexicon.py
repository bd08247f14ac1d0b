import gzip
import unicodedata

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlm_clwe.errors import ClweError
from mlm_clwe.io.lexicon import Lexicon, read_lexicon
from mlm_clwe.io.tables import write_csv
from mlm_clwe.text.policy import TextPolicy

PAIRS = (("dog", "hund"), ("dog", "köter"), ("street", "straße"), ("word", "wort"))
ENGLISH = ["dog", "street", "word", "flee", "berlin"]
GERMAN = ["hund", "köter", "straße", "wort", "laufen", "berlin"]


def lines(template):
    return "".join(template.format(s=s, t=t, n=n) + "\n" for n, (s, t) in enumerate(PAIRS))


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        path = tmp_path / "list.txt"
        path.write_bytes(text.encode(options.get("encoding", "utf-8")))
        return read_lexicon(path, **options)

    return read


SAVED_FORMS = {
    "tab": lines("{s}\t{t}"),
    "space": lines("{s} {t}"),
    "padded": lines("  {s}    {t} "),
    "comma": lines("{s},{t}"),
    "comma and space": lines("{s}, {t}"),
    "semicolon": lines("{s};{t}"),
    "quoted": lines('"{s}","{t}"'),
    "quoted and padded": lines('"{s}" , "{t}" '),
    "quoted with tabs": lines('"{s}"\t"{t}"'),
    "header": "source\ttarget\n" + lines("{s}\t{t}"),
    "header of languages": "English,German\n" + lines("{s},{t}"),
    "header of languages in the other order": "german,english\n" + lines("{t},{s}"),
    "header with a name of its own": "english,deutsch\n" + lines("{s},{t}"),
    "header that stands out": "Word,Deutsch\n" + lines("{s},{t}"),
    "header of three languages": "English,German,French\n" + lines("{s},{t},mot"),
    "header of codes": "en;de\n" + lines("{s};{t}"),
    "header in the other order": "de\ten\n" + lines("{t}\t{s}"),
    "header over more columns": "pos,source,target,note\n" + lines("noun,{s},{t},seen"),
    "two labels among others": "English,part of speech,German,notes\n" + lines("{s},noun,{t},seen"),
    "title": "My word list\n\n" + lines("{s}\t{t}"),
    "title over spaces": "My word list\n" + lines("{s} {t}"),
    "title and header": "Field notes, May\n,\nword,gloss\n" + lines("{s},{t}"),
    "blank lines": "\n" + lines("{s},{t}\n\n,"),
    "score": lines("{s}\t{t}\t0.9"),
    "score and unknown header": "Englisch Deutsch Wert\n" + lines("{s} {t} 1e-3"),
    "decimal comma": lines("{s};{t};0,9"),
    "decimal comma and spaces": lines("{s} {t} 0,9"),
    "row numbers": lines("{n},{s},{t}"),
    "empty columns": lines(",{s},{t},,"),
    "windows": "\ufeff" + lines("{s}\t{t}\r").rstrip(),
    "repeated": lines("{s}\t{t}") * 2,
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_saved_forms_give_the_clean_pairs(read, form):
    lexicon = read(SAVED_FORMS[form], languages=["en", "de"])
    assert lexicon.pairs == PAIRS
    assert not lexicon.unusable


def test_compressed_and_named_encoding(read, tmp_path):
    path = tmp_path / "list.tsv.gz"
    path.write_bytes(gzip.compress(SAVED_FORMS["tab"].encode()))
    assert read_lexicon(path).pairs == PAIRS
    assert read(SAVED_FORMS["tab"], encoding="utf-16").pairs == PAIRS


def test_pairs_that_resemble_syntax_are_kept(read):
    pairs = [("word", "wort"), ("#the", "#der"), ('"', '"'), (",", ";"), ("2", "zwei")]
    pairs += [("1,000", "1.000"), ("source", "source"), ("however,", "jedoch")]
    assert list(read("".join(f"{s}\t{t}\n" for s, t in pairs)).pairs) == pairs


@pytest.mark.parametrize("text", ["src1 tgt1\nsrc20 tgt20", "a b\nc d", "word1 word2\nword2 word1"])
def test_pairs_that_resemble_a_header_are_kept(read, text):
    assert len(read(text, languages=["a", "b"])) == 2


_words = st.sampled_from(
    [*",;\"'=-#.(", "=ka", "'=x", "'tis", "so,", "2", "1,000", "word", "source"]
)


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(
    st.lists(st.tuples(_words, _words), min_size=1, unique=True), st.sampled_from(["csv", "tsv"])
)
def test_our_own_lexicon_reads_back(tmp_path_factory, pairs, suffix):
    path = tmp_path_factory.getbasetemp() / f"lexicon.{suffix}"
    write_csv(path, ["source", "target", "confidence"], [(*pair, 0.5) for pair in pairs])
    assert list(read_lexicon(path).pairs) == pairs


@pytest.mark.parametrize(
    "line",
    [
        "laufen\tto run; flee",
        "laufen,to run; flee",
        'laufen;"to run; flee"',
        'laufen,"to run\nflee"',
    ],
)
def test_each_sense_is_a_pair(read, line):
    assert read(line).pairs == (("laufen", "to run"), ("laufen", "flee"))


def test_a_bracket_is_not_split(read):
    assert read("ufer\tbank (river, lake), shore").pairs == (
        ("ufer", "bank (river, lake)"),
        ("ufer", "shore"),
    )


def test_unusable_entries_are_listed(read, caplog):
    lexicon = read(lines("{s} {t}") + "cat\nice cream eis\n")
    assert lexicon.pairs == PAIRS
    assert lexicon.unusable == (
        "line 5: no translation: 'cat'",
        "line 6: more than two entries: 'ice cream eis'",
    )
    assert "ice cream eis" in caplog.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds no word pairs"),
        ("source,target\n", "holds no word pairs"),
        ("dog\ncat\n", "line 1: expected a word and its translation"),
        (lines("{s}\tnoun\t{t}"), "line 1: 3 columns of words"),
        (
            "Word,Deutsch,Meaning\n" + lines("{s},{t},a thing"),
            "word: 'dog', deutsch: 'hund', meaning",
        ),
        ("a,b," * 16 + "c\t" + "d;e;" * 16, "line 1: 33 by 32 senses.*limit of 1,000"),
        ("a, " * 4000, "line 1: longer than the limit of 10,000"),
        ("a,b;c\nd;e,f\n", "both commas and semicolons"),
    ],
)
def test_ambiguous_files_name_the_cause(read, text, cause):
    with pytest.raises(ClweError, match=f"list.txt.*{cause}"):
        read(text)


def test_missing_entries_are_counted_by_cause(read):
    text = "dog\thund\ndog\tdie töle\nice cream\teis\nword\tvokabel\nrun\tlaufen\ncat\tkatze\n"
    match = read(text).match(ENGLISH, GERMAN)
    assert match.pairs.tolist() == [[0, 0]]
    assert match.missing == {
        "multi_word": ["ice cream"],
        "translation_missing": ["word"],
        "source_missing": ["run"],
        "both_missing": ["cat"],
    }


def test_case_and_unicode_form_are_matched_on_either_side():
    decomposed = unicodedata.normalize("NFD", "Köter")
    lexicon = Lexicon([("DOG", decomposed), ("dog", "köter"), ("Street", "Straße")])
    assert lexicon.match(ENGLISH, GERMAN).pairs.tolist() == [[0, 1], [1, 2]]
    cased = Lexicon(PAIRS).match(["Dog"], ["Hund", decomposed, "hund"])
    assert cased.answers() == {0: {1, 2}}


def test_the_language_policy_decides_the_case():
    match = Lexicon([("light", "IŞIK")]).match(["light"], ["işik", "ışık"], None, TextPolicy("tr"))
    assert match.pairs.tolist() == [[0, 1]]


def test_swapped_columns_are_refused_even_when_some_pairs_fit():
    with pytest.raises(ClweError, match="swapped.*dog → hund"):
        Lexicon([*PAIRS, ("berlin", "berlin")]).reversed().match(ENGLISH, GERMAN)


def test_no_usable_pair_shows_examples():
    with pytest.raises(ClweError, match="chien → perro.*dog, street.*swapped"):
        Lexicon([("chien", "perro")]).match(ENGLISH, GERMAN)


def sides():
    return [(ENGLISH, TextPolicy()), (GERMAN, TextPolicy())]


@pytest.mark.parametrize(
    "text",
    [
        "Word,Deutsch,Meaning\n" + lines("{s},{t},a kind of {s}"),
        "Word,Deutsch,Translation\n" + lines("{s},{t},chose{n}") + "cat,,chat\n" * 9,
        lines("{t}\tword\t{s}"),
    ],
)
def test_the_vocabularies_choose_among_more_columns(read, text):
    assert read(text, sides=sides).pairs == PAIRS


def test_stray_words_of_a_third_language_do_not_win_its_column(read):
    german = [*GERMAN, *map(str, range(1000)), *(f"mot{n}" for n in range(4))]
    vocabularies = [(ENGLISH, TextPolicy()), (german, TextPolicy())]
    assert read(lines("{s},mot{n},{t}"), sides=lambda: vocabularies).pairs == PAIRS


def test_columns_that_fit_equally_are_listed(read):
    with pytest.raises(ClweError, match="3 columns of words"):
        read(lines("{s}\t{t}\t{t}"), sides=sides)


@pytest.mark.parametrize(
    ("header", "numbers"),
    [
        ("", ["0.9", "0.6", "0.95", "0.1"]),
        ("", ["-0.02", "-9.5", "-0.1", "-13"]),
        ("", ["0.02", "9.5", "0.1", "13.1"]),
        ("", ["1", "2", "1", "2"]),
        ("", ["120", "3", "40", "2"]),
        ("source\ttarget\tAnteil\n", ["90%", "5%", "97,5 %", "1%"]),
        ("source\ttarget\tConfidence (%)\n", ["90", "NaN", "97", "#DIV/0!"]),
        ("source\ttarget\tRang\n", ["1", "2", "1", "2"]),
        ("source\ttarget\trank\tconfidence\n", ["1\t0.9", "2\t0.1", "1\t1", "2\t0.0"]),
    ],
)
def test_only_a_words_best_row_is_likely(read, header, numbers):
    rows = ["dog\thund", "dog\tder", "word\twort", "word\tdas"]
    lexicon = read(header + "".join(f"{a}\t{b}\n" for a, b in zip(rows, numbers, strict=True)))
    assert len(lexicon) == 4
    assert lexicon.likely().pairs == (("dog", "hund"), ("word", "wort"))


def test_a_poor_best_row_is_not_likely_and_page_numbers_are_no_scores(read):
    assert read("dog hund 0.8\nword das 0.2").likely().chances == {("dog", "hund"): 0.8}
    assert len(read("dog hund 0.8\nword das 0.2").likely()) == 1
    assert read("source,target,page\n" + lines("{s},{t},1{n}")).likely().pairs == PAIRS
    assert read(lines("{n},{s},{t}")).likely().pairs == PAIRS
    with pytest.raises(ClweError, match="remove the columns of numbers"):
        read("word das 0.2").likely()


def test_marks_of_doubt_are_no_translations(read):
    lexicon = read("dog\thund?\nwho?\twer?\n?\t?\ncat\t??\nrun\t–\nlove\t#NAME?\n")
    assert lexicon.pairs == (("dog", "hund?"), ("who?", "wer?"), ("?", "?"))
    assert lexicon.chances == {("dog", "hund?"): 0.5}
    assert len(lexicon.unusable) == 3


def test_a_workbook_is_read(tmp_path, caplog):
    book, path = openpyxl.Workbook(), tmp_path / "list.xlsx"
    for row in [
        ["My words"],
        [],
        [None, "No.", "English", "German"],
        [None, 1, "dog", "hund\nköter"],
    ]:
        book.active.append(row)
    for row in PAIRS[2:]:
        book.active.append([None, 2, *row])
    book.create_sheet("verbs").append(["flee", "laufen"])
    book.save(path)
    assert read_lexicon(path).pairs == PAIRS
    assert "sheet 'verbs', unlike the others" in caplog.text
    path.write_text("dog,hund")
    with pytest.raises(ClweError, match="list.xlsx: damaged"):
        read_lexicon(path)


def workbook(path, sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "old" else "visible"
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_every_sheet_that_pairs_the_languages_is_read(tmp_path, caplog):
    sheets = {
        "read me": [["Fill in the other sheets"]],
        "about": [["author", "Ada"], ["village", "Mbale"]],
        "old": [["dog", "wort"]],
        "French": [["dog", "chien"], ["street", "rue"]],
        "nouns": [*PAIRS[:2], ["cat"]],
        "more": [["German", "English"], *(pair[::-1] for pair in PAIRS[2:])],
        "rare": [["English", "German"], ["newt", "molch"]],
    }
    lexicon = read_lexicon(workbook(tmp_path / "list.xlsx", sheets), None, ("en", "de"), sides)
    assert lexicon.pairs == (*PAIRS, ("newt", "molch"))
    assert lexicon.unusable == ("sheet 'nouns', line 3: no translation: 'cat'",)
    assert all(f"sheet {name!r}" in caplog.text for name in ("read me", "about", "French"))


def test_without_vocabularies_the_header_tells_which_sheets_belong(tmp_path):
    head = ["word", "gloss"]
    sheets = {"about": [["author", "Ada"]], "a": [head, *PAIRS[:3]], "b": [head, *PAIRS[3:]]}
    assert read_lexicon(workbook(tmp_path / "list.xlsx", sheets)).pairs == PAIRS


def test_tags_on_the_vectors_words_are_named():
    with pytest.raises(ClweError, match="prefix or tag, as in '/c/en/dog'"):
        Lexicon(PAIRS).match([f"/c/en/{word}" for word in ENGLISH], GERMAN)
