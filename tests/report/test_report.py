import html
import json
import re
import shutil
import subprocess

import numpy as np
import pytest

from mlm_clwe.cli.main import main
from mlm_clwe.corpus.prepare import prepare_corpora
from mlm_clwe.corpus.settings import CorpusSettings
from mlm_clwe.errors import ClweError
from mlm_clwe.io.lexicon import Lexicon
from mlm_clwe.report.page import write_report
from mlm_clwe.run.answers import Answers
from tests.evaluation.planted import noisy_pair, write_pairs, write_run

MARKUP = ["<script>", "</script><img/src=x/onerror=document.title=1>", "<b>", "<!--", "&amp;"]
SOURCE = [*MARKUP, "__proto__", "{{7*7}}", *(f"word{n}" for n in range(23))]
TARGET = ["كلب", "שלום", *(f"كلمة{n}" for n in range(28))]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    rng = np.random.default_rng(0)
    for name, words in (("aa", SOURCE), ("bb", TARGET)):
        lines = (" ".join(rng.choice(words, 8)) + "\n" for _ in range(100))
        (folder / name).write_text("".join(lines), encoding="utf-8")
    sources = {name: folder / name for name in ("aa", "bb")}
    settings = CorpusSettings(tokeniser="whitespace")
    corpora = prepare_corpora(sources, settings, folder / "run" / "tokens")
    (folder / "run" / "logs").mkdir()
    metrics = "step,loss,perplexity/aa\n1,5.0,\n2,,90\n3,4.0,\n4"
    (folder / "run" / "logs" / "metrics.csv").write_text(metrics)
    return write_run(folder / "run", noisy_pair(SOURCE, TARGET, noise=0.1), corpora)


@pytest.fixture(scope="module")
def page(run):
    gold = write_pairs(run.folder.parent / "gold.tsv", zip(SOURCE[5:], TARGET[5:], strict=True))
    main(["report", str(run.folder), "--dictionary", gold, "--examples"])
    return run.folder / "report.html"


def data_of(path):
    text = path.read_text(encoding="utf-8")
    return json.loads(re.search(r'<script id="data"[^>]*>(.*?)</script>', text, re.S)[1])


def test_the_page_holds_the_run(page, run):
    data, text = data_of(page), page.read_text(encoding="utf-8")
    best = {word: candidates[0][0] for word, candidates in data["lexicon"]}
    assert best == dict(zip(SOURCE, TARGET, strict=True))
    assert "كلب" in dict(data["examples"][1])["كلب"][0]
    assert [figure["data"][0]["y"] for figure in data["plots"]["training"]] == [[5, 4], [90]]
    assert 'id="p_at_1">100.0%' in text
    assert f'class="verdict {run.verdict}"' in text
    assert f"about {run.pair()['accuracy']}% of common words" in text.partition("<details")[0]
    assert MARKUP[1] not in text


def test_no_sentence_is_quoted_unasked(page, run, tmp_path):
    sentence = dict(data_of(page)["examples"][1])["كلب"][0]
    assert sentence in page.read_text(encoding="utf-8")
    private = tmp_path / "private.html"
    main(["report", str(run.folder), "--out", str(private), "--map-words", "1"])
    assert sentence not in private.read_text(encoding="utf-8")
    assert data_of(private)["examples"] == []


def test_pairs_that_the_run_was_told_are_kept_out_of_its_accuracy_curve(run, tmp_path):
    folder, answers = shutil.copytree(run.folder, tmp_path / "told"), Answers()
    answers.add("aa", "word0", "bb", "unseen", True)
    answers.save(folder)
    gold = Lexicon(list(zip(SOURCE, TARGET, strict=True)))
    page = write_report(folder, dictionary=gold, map_words=1, overwrite=True)
    assert set(data_of(page)["plots"]["accuracy"][1]["data"][0]["y"]) == {100}
    assert "a translation for 1 of these queries" in page.read_text(encoding="utf-8")


def test_a_page_is_not_overwritten_unasked(page, run):
    with pytest.raises(ClweError, match="exists already"):
        write_report(run)
    with pytest.raises(ClweError, match="must end in .html"):
        write_report(run, run.folder / "summary.json", overwrite=True)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_in_a_browser_words_stay_text_and_the_search_works(page, tmp_path):
    command = ["chromium", "--headless", "--no-sandbox", f"--user-data-dir={tmp_path}"]
    command += ["--host-resolver-rules=MAP * ~NOTFOUND", "--dump-dom"]
    command += [f"{page.as_uri()}#search=%3C"]
    dom = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout.decode()
    shown = dom[dom.index("<main>") : dom.index("</main>")]

    entries = re.findall(r'<tr class="entry"><td><bdi>(.*?)</bdi></td><td><bdi>(.*?)<', shown)
    assert [(html.unescape(a), b) for a, b in entries] == list(
        zip(MARKUP[:4], TARGET, strict=False)
    )
    labels = re.findall(r'<text class="annotation-text".*?">([^<>"]*)</text>', shown)
    assert {html.unescape(label) for label in labels} == {*MARKUP[:4], *TARGET[:4]}
    assert shown.count('class="point plotly-customdata"') == len(SOURCE) + len(TARGET)
    assert re.search(r'<p dir="auto">[^<]*<mark>كلب</mark>', shown)
    assert "<title>run: mlm-clwe report</title>" in dom
