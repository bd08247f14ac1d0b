"""The manual's examples run on tiny made-up files, and its links lead somewhere."""

import argparse
import gzip
import io
import lzma
import re
import runpy
import shlex
import shutil
import sys
from importlib import import_module
from pathlib import Path

import pytest

import mlm_clwe as clwe
from mlm_clwe import config
from mlm_clwe.cli.main import VERBS, main
from mlm_clwe.mapping.recipe import load_recipe
from tests.cli.verbs import whatever_the_verdict
from tests.parallel.translated import translate

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)

# An example finds a finished run under these names, unless it writes one there itself.
RUNS = ("RUN", "runs/en-de", "runs/lstm")
NEW_RUNS = ("BETTER_RUN", "LARGER_RUN")
# These need the Hub, several devices, a cluster or a benchmark's data. The demo has its own test.
ONLY_PARSED = re.compile(r"hf:|--devices|^torchrun|^srun|^mlm-clwe demo|^python scripts/")
ON_ONE_CPU = [
    "--training.batch_tokens=64",
    "--trainer.accelerator=cpu",
    "--trainer.devices=1",
    "--trainer.strategy=auto",
]
COMMAND = re.compile(r"^[# ]*((?:mlm-clwe [a-z-]+\b(?!:)|torchrun |srun |python scripts/).*)", re.M)
BRIEF = {"training.max_steps": 4, "training.batch_tokens": 64, "anchors.rounds": 2}
FLEXTEXT = "<text><phrase><morph><item type='txt'>ni-</item></morph></phrase></text>"


def blocks(page):
    """Each fenced block's language and text."""
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def commands(text):
    return COMMAND.findall(text.replace("\\\n", ""))


def arguments(command):
    """What the program gets: the words after its name and before any redirection."""
    words = shlex.split(command.partition(" < ")[0], comments=True)
    name = next(word for word in words if re.fullmatch(r"mlm[-_]clwe|scripts/.*", word))
    return name, words[words.index(name) + 1 :]


def train_briefly(patch):
    """All settings pass this function. It is private, so no importer can keep the stand-in."""
    check = config._checked

    def with_brief_defaults(values):
        return check(values | {name: values.get(name) or BRIEF[name] for name in BRIEF})

    patch.setattr(config, "_checked", with_brief_defaults)


@pytest.fixture(scope="module")
def stand_ins(planted, tmp_path_factory):
    """A folder with the files that the examples name. `dog` translates as `hund`."""
    folder = tmp_path_factory.mktemp("manual")
    known = dict(zip(planted.pairs("aa", "bb")[0], ("dog", "hund"), strict=True))

    def respell(lines):
        return re.sub(r"\w+", lambda word: known.get(word[0].lower(), word[0]), "\n".join(lines))

    contents = {
        "en.txt en/a.txt english.txt": respell(planted.sentences["aa"][:600]),
        "de.txt de/a.txt german.txt sentences.txt": respell(planted.sentences["bb"][:600]),
        "fr.txt tli.txt": respell(planted.sentences["bb"][600:1050]),
        "es.txt no.txt": respell(planted.sentences["bb"][1050:]),
        "en-de.tsv en-de.test.tsv": respell(map("\t".join, planted.pairs("aa", "bb"))),
        "known.tsv en-de.train.tsv": respell(map("\t".join, planted.pairs("aa", "bb")[::2])),
        "de-en.tsv": respell(map("\t".join, planted.pairs("bb", "aa"))),
        "nt.en.txt": respell(planted.sentences["aa"][600:700]),
        "nt.de.txt": respell(translate(planted, planted.sentences["aa"][600:700])[0]),
        "texts.flextext": FLEXTEXT,
    }
    for names, text in contents.items():
        for name in names.split():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text, "utf-8")
    (folder / "fr.txt.xz").write_bytes(lzma.compress((folder / "fr.txt").read_bytes()))
    shutil.copytree(ROOT / "configs", folder / "configs")

    with pytest.MonkeyPatch.context() as patch:
        train_briefly(patch)
        run = clwe.train({"en": folder / "en.txt", "de": folder / "de.txt"}, folder / RUNS[0])
    for name in RUNS[1:]:
        shutil.copytree(run.folder, folder / name)
    for name in ("en.vec", "de.vec", "fr.vec", "de-full.vec"):
        shutil.copy(
            run.folder / "vectors" / ("en.vec" if "en" in name else "de.vec"), folder / name
        )
    (folder / "wiki.de.vec.gz").write_bytes(gzip.compress((folder / "de.vec").read_bytes()))
    shutil.copytree(run.folder / "vectors", folder / "outside" / "news" / "0")
    return folder


@pytest.fixture
def workplace(stand_ins, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(stand_ins, tmp_path / "work"))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"dog\n")))


def run_command(command):
    verb, *rest = arguments(command)[1]
    out = rest[rest.index("--out") + 1] if "--out" in rest else None
    if out in RUNS + NEW_RUNS and verb != "fit" and "--resume" not in rest:
        shutil.rmtree(out, ignore_errors=True)
    if "--answers" in rest:  # the user's part
        sheet = Path(rest[rest.index("--answers") + 1])
        sheet.write_text(sheet.read_text("utf-8").replace(",,,", ",y,,"), "utf-8")
    whatever_the_verdict([verb, *rest, *(ON_ONE_CPU if verb == "fit" else ())])
    assert out is None or Path(out).exists() != ("--dry-run" in rest)


def run_python(code, names):
    if "clwe.train(" in code:
        shutil.rmtree("runs/en-de")
    exec(code, names)


def read_yaml(text):
    """A study is left for the page's `compare`, with one seed; a recipe or settings are read."""
    path = Path("study.yaml" if "methods:" in text else "example.yaml")
    path.write_text(re.sub(r"seeds: .*", "seeds: [0]", text), "utf-8")
    if "extends:" in text:
        load_recipe(path)
    elif path.stem == "example":
        config.build_config(config.read_values(path))


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if blocks(page) and page.stem != "walkthrough"],
    ids=lambda page: page.name,
)
def test_the_examples_run(page, workplace, monkeypatch, caplog):
    train_briefly(monkeypatch)
    names = {}
    for language, text in blocks(page):
        if language == "python":
            run_python(text, names)
        elif language == "yaml":
            read_yaml(text)
        else:
            for command in commands(text):
                if not ONLY_PARSED.search(command):
                    run_command(command)
    assert "broke" not in caplog.text  # `compare` goes on past a method that fails


def test_the_walkthrough_runs_with_default_settings(workplace):
    for command in commands((ROOT / "docs" / "walkthrough.md").read_text("utf-8")):
        if not ONLY_PARSED.search(command):
            run_command(command)
    assert "dog,hund,1," in Path("lexicon.csv").read_text("utf-8")
    assert clwe.evaluate("runs/first", dictionary="en-de.tsv")["p_at_1"] > 60


def stop_after(parse):
    def parse_and_stop(*given, **named):
        parse(*given, **named)
        raise SystemExit(0)

    return parse_and_stop


@pytest.mark.parametrize("source", [*PAGES, *sorted(ROOT.glob("configs/*"))], ids=lambda p: p.name)
def test_the_commands_parse(source, workplace, monkeypatch):
    """Those in sentences, tables and comments too, if they have arguments."""
    text = source.read_text("utf-8")
    inline = re.findall(r"(?<!`)`([^`]+ -[^`]+)`(?!`)", re.sub(r"(?s)```.*?```", "", text))
    for command in commands("\n".join([text, *(each.replace("\n", " ") for each in inline)])):
        program, words = arguments(command)
        with monkeypatch.context() as patch, pytest.raises(SystemExit, match="^0$"):
            if words[:1] == ["fit"]:
                main([*words, "--print_config"])
            for name in ("parse_args", "parse_intermixed_args"):
                parser = argparse.ArgumentParser
                patch.setattr(parser, name, stop_after(getattr(parser, name)))
            if program.startswith("scripts/"):
                patch.setattr(sys, "argv", [program, *words])
                patch.syspath_prepend(ROOT / "scripts")
                runpy.run_path(str(ROOT / program), run_name="__main__")
            import_module(f"mlm_clwe.cli.{words[0].replace('-', '_')}").main(words[1:])


def test_every_verb_has_an_example():
    lines = [line for page in PAGES for line in commands(page.read_text("utf-8"))]
    assert {line.split()[1] for line in lines if line.startswith("mlm-clwe")} == VERBS.keys()


def test_the_readme_links_every_page():
    linked = re.findall(r"\(docs/([\w-]+\.md)", PAGES[0].read_text("utf-8"))
    assert set(linked) == {page.name for page in PAGES[1:]}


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
