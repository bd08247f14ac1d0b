"""Time how long the report takes to open and to answer a search, in Chromium.

    python scripts/benchmark_report.py                # made-up words, 50,000 entries, examples
    python scripts/benchmark_report.py --page report.html

Each time ends when the browser has painted the result. CPU is that of the page's own thread,
which a busy machine changes less. Needs Playwright.
"""

import argparse
import random
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from tabulate import tabulate

import mlm_clwe as clwe
from mlm_clwe.corpus.prepare import prepare_corpora
from mlm_clwe.corpus.settings import CorpusSettings
from mlm_clwe.run.write import write_results

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Page

BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
# Accents and another script, as such words cost the search most.
LETTERS = {"aa": ("bdgklmnŋprsştv", "aeiouäéɔ"), "bb": ("бвгдзклмнпрст", "аеиоуыя")}
PAINTED = "await new Promise(done => requestAnimationFrame(() => setTimeout(done)));"
OPENED = f"async () => {{ {PAINTED} return performance.now(); }}"
SAMPLE = """seed => Array.from({ length: 10 }, (_, at) =>
    entries[(seed + Math.floor(at * entries.length / 10)) % entries.length].text)"""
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


def visit(page: "Page", path: Path, seed: int) -> Iterator[tuple[str, float]]:
    """Each action's kind and its milliseconds, as soon as it has ended."""
    page.goto(path.resolve().as_uri())
    yield "open", page.evaluate(OPENED)
    words = page.evaluate(SAMPLE, seed)
    changes = {
        "search: a word": [("search", word) for word in words],
        "search: one letter": [("search", word[0]) for word in words],
        "search: a missing word": [("search", word[1:] + "qx") for word in words],
        "clear, sort": [("search", ""), ("sort", "doubtful"), ("sort", "rare")],
    }
    for kind, each in changes.items():
        for change in each:
            yield kind, page.evaluate(CHANGE, list(change))


def measure(browser: "Browser", path: Path, visits: int) -> None:
    times: dict[str, list[tuple[float, float]]] = {}
    for seed in range(visits):
        page, used = browser.new_page(viewport={"width": 1280, "height": 800}), 0.0
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})
        for kind, elapsed in visit(page, path, seed):
            metrics = session.send("Performance.getMetrics")["metrics"]
            total = next(1000 * each["value"] for each in metrics if each["name"] == "ThreadTime")
            times.setdefault(kind, []).append((elapsed, total - used))
            used = total
        entries = page.evaluate("entries.length")
        page.close()
    print(f"{entries:,} entries, {path.stat().st_size / 1e6:.1f} MB, Chromium {browser.version}")
    rows = [
        [kind, len(each), *np.median(each, axis=0), *np.max(each, axis=0)]
        for kind, each in times.items()
    ]
    headers = ["ms", "times", "median", "median CPU", "slowest", "slowest CPU"]
    print(tabulate(rows, headers, floatfmt=".0f"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--page", type=Path, help="a report to time, instead of a made-up one")
    parser.add_argument("--entries", type=int, default=50_000)
    parser.add_argument("--visits", type=int, default=5)
    parser.add_argument("--browser", help="its name on PATH, or its path (default: any Chromium)")
    options = parser.parse_args()
    names = [options.browser] if options.browser else BROWSERS
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        parser.error(f"found no {' or '.join(names)}; name a browser with --browser")
    from playwright.sync_api import sync_playwright  # so that --help works without it

    with tempfile.TemporaryDirectory() as folder:
        path = options.page or made_up_page(Path(folder), options.entries)
        with sync_playwright() as playwright:
            measure(playwright.chromium.launch(executable_path=program), path, options.visits)


if __name__ == "__main__":
    main()
