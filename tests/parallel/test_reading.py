import pytest

from mlm_clwe.corpus.parallel import ParallelText
from mlm_clwe.corpus.prepare import check_sources, read_corpora
from mlm_clwe.corpus.settings import CorpusSettings
from mlm_clwe.errors import ClweError
from tests.corpus.helpers import sentences_of, write
from tests.parallel.translated import shuffled, translate, write_lines


@pytest.fixture(scope="module")
def lines(planted):
    ours = list(dict.fromkeys(planted.sentences["aa"]))[:400]
    return ours, translate(planted, ours)[0]


def check(folder, ours, theirs, **settings):
    ParallelText.of(write_lines(folder, aa=ours, bb=theirs), CorpusSettings(**settings)).check()


def test_lines_join_the_text_once_and_an_empty_one_drops_only_its_pair(lines, tmp_path, caplog):
    ours, theirs = lines
    parallel = write_lines(tmp_path, aa=ours, bb=[*theirs[:5], " ", *theirs[6:], "", ""])
    text = write(tmp_path / "aa.txt", "\n".join(ours[100:]))
    with caplog.at_level("INFO"):
        first, second = read_corpora({"aa": text}, parallel=parallel)
    assert "repeats" not in caplog.text
    assert sorted(sentences_of(first)) == sorted(sentences_of(first.parallel))
    assert (first.sentences, second.sentences) == (400, 399)
    assert sentences_of(second.parallel)[4:7] == [
        second.policy.tokenise(line) for line in (theirs[4], "", theirs[6])
    ]


def test_unequal_files_are_refused_with_both_counts(lines, tmp_path):
    with pytest.raises(ClweError, match=r"aa.txt: has 400 lines, but \S+bb.txt has 399"):
        check(tmp_path, lines[0], lines[1][1:])


def test_a_slip_is_told_with_its_line(lines, tmp_path, caplog):
    ours, theirs = lines
    check(tmp_path, ours, theirs)
    assert not caplog.text
    slipped = [*theirs[:200], *theirs[201:300], theirs[200], *theirs[300:]]
    with pytest.raises(ClweError, match=r"bb.txt, line 20[012]: .* to (299|30[01]), .* 1 early"):
        check(tmp_path, ours, slipped)
    check(tmp_path, ours, slipped, max_unmatched=0.5)
    assert "1 early" in caplog.text


def test_lines_that_are_no_translations_are_noticed(lines, tmp_path, caplog):
    ours, theirs = lines
    with pytest.raises(ClweError, match="bb.txt, line [1-5]: from about here to 400"):
        check(tmp_path, ours, shuffled(theirs))
    with pytest.raises(ClweError, match="bb.txt, line 301: 100 lines are the aa lines"):
        check(tmp_path, ours, theirs[:300] + ours[300:])
    parallel = write_lines(tmp_path, aa=ours, bb=theirs[:398] + ours[398:])
    assert sentences_of(read_corpora({}, parallel=parallel)[1].parallel)[398:] == [[], []]
    assert "line 399: 2 lines" in caplog.text


def test_swapped_files_are_refused(lines, pair, tmp_path):
    with pytest.raises(ClweError, match="swapped"):
        check_sources(
            pair, CorpusSettings(), parallel=write_lines(tmp_path, bb=lines[0], aa=lines[1])
        )


def book(folder, name, verses, code="MRK"):
    text = "".join(f"\\v {number} {words}\n" for number, words in verses.items())
    return write(folder / name, f"\\id {code}\n\\c 1\n\\p\n{text}")


def test_verses_match_by_reference(tmp_path):
    book(tmp_path, "aa/1.usfm", {1: "a", "2-3": "b c", 4: "d", 5: "e", "6-7": "f g", 8: "h"})
    book(tmp_path, "aa/2.usfm", {1: "z"}, "JUD")
    book(tmp_path, "bb/1.usfm", {1: "Z"}, "JUD")
    book(tmp_path, "bb/2.usfm", {"1a": "A", "1b": "A", 2: "B", "3-4": "C D", 6: "F", 8: "H"})
    text = ParallelText.of({name: tmp_path / name for name in ("aa", "bb")}, CorpusSettings())
    assert [(a.text, b.text) for a, b in zip(*text.lines.values(), strict=True)] == [
        ("a", "A A"),
        ("b c d", "B C D"),
        ("e", ""),
        ("f g", ""),
        ("h", "H"),
        ("z", "Z"),
        ("", "F"),
    ]


@pytest.mark.parametrize(
    ("other", "cause"),
    [("bb.txt", "no verse references"), ("jude.usfm", "no verse with text"), ("twice", "too;")],
)
def test_verses_that_cannot_be_matched_are_refused(other, cause, tmp_path):
    write(tmp_path / "bb.txt", "A\n")
    book(tmp_path, "jude.usfm", {1: "Z"}, "JUD")
    for name in ("aa.usfm", "twice/1.usfm", "twice/2.usfm"):
        book(tmp_path, name, {1: "a"})
    paths = {"aa": tmp_path / "aa.usfm", "bb": tmp_path / other}
    with pytest.raises(ClweError, match=cause):
        ParallelText.of(paths, CorpusSettings()).check()
