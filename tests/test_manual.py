"""The manual's commands run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import mlm_clwe as clwe
from mlm_clwe.cli.main import VERBS, main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def commands(page):
    lines = re.findall(r"^mlm-clwe (.*)", page.read_text("utf-8").replace("\\\n", ""), re.M)
    return [shlex.split(line, comments=True) for line in lines]


def test_the_walkthrough_runs(planted, pair, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(pair["aa"], "en.txt")
    shutil.copy(pair["bb"], "de.txt")
    truth = planted.pairs("aa", "bb")
    Path("en-de.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in truth), "utf-8")
    for arguments in commands(ROOT / "docs" / "walkthrough.md"):
        main(arguments)
    for name in ("lexicon.csv", "report.html", "sheet.csv", "vectors/de.bin"):
        assert Path(name).stat().st_size > 0
    run = clwe.load("runs/first")
    assert clwe.evaluate(run["en"], run["de"], "en-de.tsv")["p_at_1"] > 60


@pytest.mark.parametrize("verb", sorted(VERBS.keys() - {"fit"}))
def test_documented_options_exist(verb, capsys):
    with pytest.raises(SystemExit):
        main([verb, "--help"])
    offered = set(re.findall(r"--[\w-]+", capsys.readouterr().out))
    used = [command for page in PAGES for command in commands(page) if command[0] == verb]
    assert used
    assert {word for command in used for word in command if word.startswith("--")} <= offered


@every_page
def test_links_and_python_names_exist(page):
    text = page.read_text("utf-8")
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
    for name in re.findall(r"(?<![\w-])clwe\.(\w+)", text):
        assert getattr(clwe, name)
