import csv

import openpyxl
import pytest

from mlm_clwe.errors import ClweError
from mlm_clwe.review.sheet import read_review_sheet, write_review_sheet
from mlm_clwe.run.answers import Answers
from tests.run.spaces import planted_run, planted_spaces, write_run

SHEET = """en,de,right (y/n),correction (de),confidence
dog,hund,y,,0.5
horse,der,n,,0.5
girl,pferd,,"Mädchen; Maid",0.5
the,hund,,,0.5
'=,'@,Yes,,0.5
"""
ANSWERS = {
    "dog": {"hund": True},
    "horse": {"der": False},
    "girl": {"pferd": False, "mädchen": True, "maid": True},
    "=": {"@": True},
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return planted_run(tmp_path_factory.mktemp("run"))


def read(run, folder, content):
    (folder / "sheet.csv").write_bytes(content.encode())
    return read_review_sheet(run, folder / "sheet.csv")


@pytest.mark.parametrize(
    "content",
    [
        SHEET,
        "\ufeff" + SHEET.replace("\n", "\r\n"),
        SHEET.replace(",", ";").replace("0.5", "0,5"),
        SHEET.replace(",", "\t"),
        SHEET.replace(",y,", ",TRUE,").replace(",n,", ", 0 ,"),
        "My review,,,,\n\n" + SHEET.replace("en,de", "EN,DE") + ",,,,\n",
        SHEET.replace(",,0.5", ""),
        SHEET.replace("; Maid", "\nMaid"),
    ],
)
def test_a_sheet_as_spreadsheets_save_it(run, tmp_path, content):
    answers = read(run, tmp_path, content)
    assert answers.between("en", "de") == ANSWERS
    assert answers.between("de", "en")["der"] == {"horse": False}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("dog,hund\n", "is it a review sheet"),
        (SHEET.replace("en,de", "en,fr"), "line 1: expected columns for two of en, de"),
        (SHEET.replace(",n,", ",pferd,"), "line 3: 'pferd' .* neither y nor n"),
        (SHEET.replace("dog,", ","), "line 2: an answer without its word"),
        (SHEET.replace('Maid"', "Maid"), "unexpected end of data"),
        (SHEET.partition("dog")[0], "no row has an answer"),
    ],
)
def test_a_bad_sheet_names_the_cause(run, tmp_path, content, message):
    with pytest.raises(ClweError, match=message):
        read(run, tmp_path, content)


def test_a_sheet_saved_as_a_workbook(run, tmp_path):
    book = openpyxl.Workbook()
    for row in csv.reader(SHEET.splitlines()):
        book.active.append(row)
    book.create_sheet("read me", 0).append(["Please answer on the next sheet"])
    book.save(tmp_path / "sheet.xlsx")
    assert read_review_sheet(run, tmp_path / "sheet.xlsx").between("en", "de") == ANSWERS


@pytest.mark.parametrize(
    "rows",
    [
        "e1,d1,,?",
        "e1,d1,,–",
        "e1,d1,,d2?",
        "e1,d1,?,d2",
        "e1,d1,,OK",
        "e1,d1,y,\ne1,d1,n,",
        "horse,der,n,-",
    ],
)
def test_doubt_is_no_answer(run, tmp_path, rows):
    assert read(run, tmp_path, SHEET + rows).between("en", "de") == ANSWERS


def test_doubtful_content_words_are_asked_first_and_settled_ones_never(tmp_path):
    english, german = planted_spaces()
    german.matrix[[0, 30, 31]] *= -1  # the, e25 and e26 have no counterpart now
    run = write_run(tmp_path / "run", [english, german])
    answers = Answers()
    answers.add("de", "d25", "en", "e25", True)
    answers.save(run.folder)
    write_review_sheet(run, tmp_path / "sheet.tsv", rows=3)
    with (tmp_path / "sheet.tsv").open(encoding="utf-8-sig") as file:
        asked = [row["en"] for row in csv.DictReader(file, delimiter="\t")]
    assert len(asked) == 3 and asked[0] == "e26" and not {"the", "e25"} & set(asked)
    with pytest.raises(ClweError, match="exists already"):
        write_review_sheet(run, tmp_path / "sheet.tsv")
    for word, translation in zip(english.words, german.words, strict=True):
        answers.add("en", word, "de", translation, True)
    answers.save(run.folder)
    with pytest.raises(ClweError, match="no en word is left"):
        write_review_sheet(run, tmp_path / "empty.tsv")
