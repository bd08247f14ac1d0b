import pytest

from mlm_clwe.corpus.scripture import Verse, read_verses
from mlm_clwe.corpus.sources import find_files
from mlm_clwe.errors import ClweError
from tests.corpus.helpers import write

USFM = r"""\id JON a draft
\h Jonah
\mt1 The book of Jonah
\ip An introduction.
\c 1
\s1 A heading
\r (Matthew 12:39)
\p
\v 1 The \w word|strong="H1697"\w* came,\f + \fr 1:1 \ft A note.\f* and he \nd ro\nd*se.
\v 2-3 Go
\q1 to the city,\x - \xo 1:2 \xt Nahum 1:1\x*
\s1 In the verse
\q2 and \fig A ship|src="a.png" ref="1:2"\fig*cry.
\v 4
\c 2
\d A prayer.
\s1 No paragraph follows
\v 1 He prayed.
\rem Check this.
"""
USX = """<?xml version="1.0" encoding="utf-8"?>
<usx version="3.0"><book code="JON" style="id">a draft</book>
<para style="mt1">The book of Jonah</para>
<chapter number="1" style="c" sid="JON 1"/><para style="s1">A heading</para>
<para style="p"><verse number="1" style="v"/>The <char style="w" strong="H1697">word</char>
came,<note style="f" caller="+"><char style="ft">A note.</char></note> and he
<char style="nd">ro</char>se.<verse eid="JON 1:1"/><verse number="2-3" style="v"/>Go</para><para
style="q1">to the city, and cry.<verse eid="JON 1:2-3"/></para><chapter eid="JON 1"/>
<chapter number="2" style="c"/><para style="p"><verse number="1" style="v"/>He prayed.</para></usx>
"""


@pytest.mark.parametrize(
    ("name", "content"),
    [("32JON.SFM", USFM), ("no-break.usfm", USFM.replace(" ", "\xa0")), ("JON.usx", USX)],
)
def test_only_the_verses_are_read_each_with_its_reference(tmp_path, name, content):
    assert read_verses(write(tmp_path / name, content)) == [
        Verse("JON", "1", "1", "The word came, and he rose."),
        Verse("JON", "1", "2-3", "Go to the city, and cry."),
        Verse("JON", "2", "1", "He prayed."),
    ]


@pytest.mark.parametrize(
    "others",
    [
        ["Settings.xml", "Notes_Ann.xml", "hyphenatedWords.txt", "PrintDraft/32JON-draft.SFM"],
        ["copr.htm", "keys.asc", "styles/latin.css"],
    ],
)
def test_of_a_project_folder_only_the_books_are_read(tmp_path, others):
    book, *_ = (write(tmp_path / name, USFM) for name in ["32JON.SFM", *others])
    assert find_files(tmp_path) == [book]


def test_verses_that_broken_markup_swallows_are_not_lost_in_silence(tmp_path):
    broken = "\n".join([r"\id TIT", r"\c 1", r"\p", r"\v 1 One \f + \ft note", r"\v 2 Two"])
    with pytest.raises(ClweError, match="a.usfm: not valid USFM, as only 1 of its 2 verses"):
        read_verses(write(tmp_path / "a.usfm", broken))
