import csv

from mlm_clwe.io.tables import format_table, from_spreadsheet


def test_csv_keeps_formulas_as_text_and_numbers_as_numbers():
    words = ["=1+1", "+a", "-ing", "@b", "'=c", "'tis", 'a,"b"']
    text = format_table(["word", "score"], [(word, -0.25) for word in words], "csv")
    rows = list(csv.reader(text.splitlines()))[1:]
    assert not any(word[0] in "=+-@" for word, _ in rows)
    assert [from_spreadsheet(word) for word, _ in rows] == words
    assert {score for _, score in rows} == {"-0.25"}


def test_markup_is_escaped():
    rows = [("a|<b>_50%", 1.26), ("007", None)]
    assert r"a\|\<b\>\_50%" in format_table(["name", "P@1"], rows, "markdown")
    assert r"\_50\%" in format_table(["name", "P@1"], rows, "latex")


def test_terminal_rounds_floats_and_leaves_text():
    table = format_table(["name", "P@1"], [("1e5", 1.26), ("007", None)])
    assert [line.split() for line in table.splitlines()[2:]] == [["1e5", "1.3"], ["007", "-"]]
    assert "name" in format_table(["name"], [])
