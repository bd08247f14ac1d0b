"""Time how long the report takes to open and to answer a search, in Chromium.

    python scripts/benchmark_report.py                # made-up words, 50,000 entries, examples
    python scripts/benchmark_report.py --page report.html

Each time ends when the browser has painted the result. Needs Playwright.
"""

import argparse
import random
import shutil
import statistics
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

import mlm_clwe as clwe
from mlm_clwe.corpus.prepare import prepare_corpora
from mlm_clwe.corpus.settings import CorpusSettings
from mlm_clwe.run.write import write_results

if TYPE_CHECKING:
    from playwright.sync_api import Browser

# Accents and another script, as such words cost the search most.
LETTERS = {"aa": ("bdgklmnŋprsştv", "aeiouäéɔ"), "bb": ("бвгдзклмнпрст", "аеиоуыя")}
PAINTED = "await new Promise(done => requestAnimationFrame(() => setTimeout(done)));"
OPENED = f"async () => {{ {PAINTED} return performance.now(); }}"
CHANGE = f"""async ([id, value]) => {{
    const control = document.getElementById(id), start = performance.now();
    control.value = value;
    control.dispatchEvent(new Event("input"));
    {PAINTED}
    return performance.now() - start;
}}"""


def made_up_text(consonants: str, vowels: str, count: int) -> str:
    rng, words = random.Random(0), {}
    syllables = [consonant + vowel for consonant in consonants for vowel in vowels]
    while len(words) < count:
        words["".join(rng.choices(syllables, k=rng.randint(2, 6)))] = None
    tokens = [word for rank, word in enumerate(words, 1) for _ in range(5 + count // rank)]
    rng.shuffle(tokens)
    return "".join(" ".join(tokens[at : at + 12]) + "\n" for at in range(0, len(tokens), 12))


def made_up_page(folder: Path, entries: int) -> Path:
    count, rng = entries // len(LETTERS), np.random.default_rng(0)
    for name, letters in LETTERS.items():
        (folder / name).write_text(made_up_text(*letters, count), encoding="utf-8")
    sources = {name: folder / name for name in LETTERS}
    corpora = prepare_corpora(sources, CorpusSettings(), folder / "run" / "tokens")
    meanings = rng.normal(size=(count, 32))
    spaces = [each.embeddings(meanings + rng.normal(size=meanings.shape)) for each in corpora]
    run = write_results(folder / "run", spaces, {})
    # A training curve puts Plotly into the page, as a trained run's does.
    (run.folder / "logs").mkdir()
    (run.folder / "logs" / "metrics.csv").write_text("step,loss\n1,5\n2,4\n", encoding="utf-8")
    return clwe.write_report(run, words=count, examples=True)


def measure(browser: "Browser", path: Path, visits: int) -> None:
    times: dict[str, list[float]] = {}
    for visit in range(visits):
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.goto(path.resolve().as_uri())
        times.setdefault("open", []).append(page.evaluate(OPENED))
        entries = page.evaluate("entries.map(entry => entry.text).join(' ')").split()
        words = random.Random(visit).sample(entries, 10)
        changes = {
            "search: a word": [("search", word) for word in words],
            "search: one letter": [("search", word[0]) for word in words],
            "search: a missing word": [("search", word[1:] + "qx") for word in words],
            "clear, sort": [("search", ""), ("sort", "doubtful"), ("sort", "rare")],
        }
        for name, each in changes.items():
            times.setdefault(name, []).extend(page.evaluate(CHANGE, list(one)) for one in each)
        page.close()
    megabytes = path.stat().st_size / 1e6
    print(f"{len(entries):,} entries, {megabytes:.1f} MB, Chromium {browser.version}")
    print(f"{'milliseconds':<24}{'median':>8}{'slowest':>8}{'of':>4}")
    for name, each in times.items():
        print(f"{name:<24}{statistics.median(each):8.0f}{max(each):8.0f}{len(each):4}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--page", type=Path, help="a report to time, instead of a made-up one")
    parser.add_argument("--entries", type=int, default=50_000)
    parser.add_argument("--visits", type=int, default=5)
    parser.add_argument("--browser", default="chromium", help="its name on PATH, or its path")
    options = parser.parse_args()
    if not (program := shutil.which(options.browser)):
        parser.error(f"{options.browser} is not installed; name a browser with --browser")
    from playwright.sync_api import sync_playwright  # so that --help works without it

    with tempfile.TemporaryDirectory() as folder:
        path = options.page or made_up_page(Path(folder), options.entries)
        with sync_playwright() as playwright:
            measure(playwright.chromium.launch(executable_path=program), path, options.visits)


if __name__ == "__main__":
    main()
