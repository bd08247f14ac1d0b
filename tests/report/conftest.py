import os
import shutil

import numpy as np
import pytest

from mlm_clwe.cli.main import main
from mlm_clwe.corpus.prepare import prepare_corpora
from mlm_clwe.corpus.settings import CorpusSettings
from scripts.benchmark_report import BROWSERS
from tests.evaluation.planted import noisy_pair, write_pairs, write_run
from tests.report.words import SOURCE, TARGET


@pytest.fixture(scope="session")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    rng = np.random.default_rng(0)
    for name, words in (("aa", SOURCE), ("bb", TARGET)):
        lines = (" ".join(rng.choice(words, 8)) + "\n" for _ in range(200))
        (folder / name).write_text("".join(lines), encoding="utf-8")
    sources = {name: folder / name for name in ("aa", "bb")}
    settings = CorpusSettings(tokeniser="whitespace")
    corpora = prepare_corpora(sources, settings, folder / "run" / "tokens")
    (folder / "run" / "logs").mkdir()
    metrics = "step,loss,perplexity/aa\n1,5.0,\n2,,90\n3,4.0,\n4"
    (folder / "run" / "logs" / "metrics.csv").write_text(metrics)
    return write_run(folder / "run", noisy_pair(SOURCE, TARGET, noise=0.1), corpora)


@pytest.fixture(scope="session")
def report(run):
    """Most of its words are not among those that shape the map."""
    gold = write_pairs(run.folder.parent / "gold.tsv", zip(SOURCE[9:], TARGET[9:], strict=True))
    main(["report", str(run.folder), "--dictionary", gold, "--examples", "--map-words", "10"])
    return run.folder / "report.html"


@pytest.fixture(scope="module")  # Playwright holds the event loop for as long as it lives
def browser():
    give_up = pytest.fail if os.environ.get("MLM_CLWE_REQUIRE_BROWSER") else pytest.skip
    program = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not program:
        give_up(f"needs one of {', '.join(BROWSERS)} on PATH")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        give_up("needs the Python package playwright")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
