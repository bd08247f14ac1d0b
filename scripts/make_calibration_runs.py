"""Make good and broken runs from real text, for calibrate_verdict.py.

    python scripts/make_calibration_runs.py TASKS OUT [--only blind] [--jobs 8]

TASKS holds the benchmark's folders, each with `<language>.txt.xz`, `en-<language>.gold.tsv` and
`en-<language>.same`, the words that translate as themselves.
The `blind` runs have default settings, and other parts or sizes of the texts than the `fit` runs.
Each case leaves its inputs, `run` and `log.txt` in OUT/<set>/<case>. Finished cases are skipped.
"""

import argparse
import os
import random
import string
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from benchmark_accuracy import parallel_file

from mlm_clwe.io.files import read_lines
from mlm_clwe.run.layout import SUMMARY, VECTORS
from mlm_clwe.run.run import load
from mlm_clwe.text.policy import TextPolicy

BIBLE, NT, MINORITY, AFRICA = "bible-halves", "nt-only", "nt-only-minority", "news-africa"
CAPTIONS, EUROPARL, NEWS, WIKIPEDIA = "captions-14k", "europarl-50k", "news-50k", "wikipedia-50k"
LINES = "parallel", "parallel-500"


class Case(NamedTuple):
    task: str
    language: str
    percent: int = 100
    """Of each text: from its start, or if negative from its end."""
    damage: str = "plain"
    """Any of these, joined by hyphens. To the second language: one of SPELLINGS; `shuffled` or
    `reversed` (the word order); `mixed` (with English lines). To both: `numbered`; `repeated`."""
    method: str = "default"
    """`default` and `counts` are `train` with and without the LSTM. `again` maps the vector files
    of `counts` onto each other by that run's own lexicon: the hardest case to judge without
    text. Anything else is a recipe for `align --text`."""
    english: str = ""
    """The task of an unrelated English text."""
    parallel: str = ""
    """The task's folder of translated lines."""
    lines: int = 0
    """How many of those, evenly spread; by default all."""

    @property
    def name(self) -> str:
        return "_".join(str(each) for each in (*self[:-1], self.lines or "") if each != "")


def sizes(task: str, language: str, *percents: int, **rest: str) -> list[Case]:
    return [Case(task, language, percent, **rest) for percent in percents]


counts = partial(sizes, method="counts")

CASES = {
    "fit": [
        *counts(CAPTIONS, "de", 100, 30, 10, 3),
        *counts(BIBLE, "ko", 70, 15),
        *counts(BIBLE, "sw", 40, 15, 5),
        *counts(AFRICA, "so", 60, 35, 8),
        *counts(NT, "tr", 100),
        *counts(MINORITY, "ee", 100),
        *counts(BIBLE, "ar", 45, 15),
        *counts(NEWS, "ru", 50, 25, 8, 2),
        *counts(EUROPARL, "fr", 40, 15, 4, 1),
        *counts(EUROPARL, "fr", 30, 8, 2, damage="cipher"),
        *counts(CAPTIONS, "de", 15, 5, damage="cipher"),
        *counts(CAPTIONS, "de", 50, damage="shuffled-cipher"),
        *counts(CAPTIONS, "de", 20, damage="shuffled-numbered"),
        *counts(CAPTIONS, "de", 40, damage="reversed-coded"),
        *counts(BIBLE, "sw", 20, damage="shuffled"),
        *counts(EUROPARL, "fr", 6, damage="shuffled"),
        *counts(EUROPARL, "fr", 10, english=BIBLE),
        *counts(BIBLE, "sw", 30, damage="coded"),
        *counts(AFRICA, "so", 15, damage="mixed"),
        *counts(BIBLE, "sw", 40, english=CAPTIONS),
        *counts(AFRICA, "so", 40, english=BIBLE),
        *counts(BIBLE, "ko", 25, english=EUROPARL),
        *counts(CAPTIONS, "de", 30, english=AFRICA),
        *counts(EUROPARL, "fr", 15, english=AFRICA),
        *sizes(CAPTIONS, "de", 60, 30),
        *(Case(BIBLE, language) for language in ("sw", "ar", "ko")),
        Case(AFRICA, "so"),
        Case(BIBLE, "ar", 70),
        *(
            Case(*pair, parallel=lines)
            for pair in ((NT, "tr"), (MINORITY, "ee"))
            for lines in LINES
        ),
        *(Case(NT, "tr", 0, parallel=lines) for lines in LINES),
        Case(MINORITY, "ee", 0, parallel="parallel-500"),
        *(Case(NT, "tr", parallel="parallel", lines=count) for count in (100, 2000)),
        Case(CAPTIONS, "de", 10, "shuffled-cipher"),
        Case(BIBLE, "sw", 15),
        Case(BIBLE, "ko", 50),
        Case(NEWS, "ru", 8),
        Case(CAPTIONS, "de", 30, method="again"),
        Case(BIBLE, "ar", 15, method="again"),
        Case(BIBLE, "sw", 40, method="again"),
        Case(AFRICA, "so", 8, method="again"),
        Case(CAPTIONS, "de", 100, method="vecmap-identical"),
        Case(CAPTIONS, "de", 30, method="muse"),
        Case(EUROPARL, "fr", 30, method="vecmap-identical"),
        Case(BIBLE, "sw", 50, method="vecmap-identical"),
        *sizes(BIBLE, "tr", 100, 60, 25, 4),
        *sizes(BIBLE, "am", 100, 50, 10),
        *sizes(BIBLE, "hi", 100, 60, 30, 8),
        *sizes(AFRICA, "sw", 100, 40, 5),
        *sizes(AFRICA, "yo", 100, 15),
        *(Case(NT, language) for language in ("sw", "hi")),
        *sizes(MINORITY, "quc", 100, 20),
        Case(BIBLE, "tr", 30, "shuffled"),
        Case(BIBLE, "hi", 70, "repeated"),
        Case(BIBLE, "am", 15, "shuffled-numbered"),
        Case(AFRICA, "sw", 20, "mixed"),
        Case(BIBLE, "hi", 30, english=CAPTIONS),
        Case(AFRICA, "yo", 25, english=BIBLE),
        Case(BIBLE, "tr", 20, english=WIKIPEDIA),
        *sizes(CAPTIONS, "fr", 100, 40, 12, 2),
        *sizes(CAPTIONS, "cs", 100, 50, 6),
        *sizes(NEWS, "fi", 100, 20, 3),
        *sizes(WIKIPEDIA, "de", 50, 15, 2),
        Case(CAPTIONS, "fr", 60, "mixed"),
        Case(CAPTIONS, "fr", 25, "cipher"),
        Case(CAPTIONS, "cs", 70, "repeated-cipher"),
        Case(CAPTIONS, "cs", 30, "shuffled-cipher"),
        Case(CAPTIONS, "fr", 20, "shuffled"),
        Case(CAPTIONS, "fr", 30, english=BIBLE),
        Case(WIKIPEDIA, "de", 10, english=CAPTIONS),
    ],
    "blind": [
        *sizes(BIBLE, "sw", -75, -50, -20, -6),
        *sizes(BIBLE, "tr", -80, -40, -12),
        *sizes(BIBLE, "hi", -80, -45, -15),
        *sizes(BIBLE, "ar", -85, -35, -8),
        *sizes(BIBLE, "am", -65, -25),
        *sizes(BIBLE, "ko", -55, -10),
        *sizes(AFRICA, "sw", -55, -12),
        *sizes(AFRICA, "so", -25, -3),
        Case(AFRICA, "yo", -30),
        Case(MINORITY, "ee", -30),
        Case(BIBLE, "ar", -20, "shuffled-numbered"),
        Case(BIBLE, "sw", -35, "repeated"),
        Case(BIBLE, "hi", -25, "mixed"),
        Case(BIBLE, "am", -20, english=AFRICA),
        *sizes(CAPTIONS, "fr", -55, -20, -4),
        *sizes(CAPTIONS, "de", -45, -8),
        *sizes(CAPTIONS, "cs", -65, -15),
        *sizes(EUROPARL, "fr", 100, -10),
        Case(f"{EUROPARL}-cipher", "fr"),
        *sizes(WIKIPEDIA, "de", 100, -6),
        *sizes(NEWS, "ru", 100, -12),
        Case(NEWS, "fi", -8),
        Case(CAPTIONS, "de", -35, "mixed"),
        Case(CAPTIONS, "fr", -15, "shuffled-cipher"),
        Case(CAPTIONS, "cs", -25, english=EUROPARL),
        *(Case(NT, name, parallel=lines) for name in ("sw", "am", "hi") for lines in LINES),
        *(Case(MINORITY, "quc", parallel=lines) for lines in LINES),
        Case(NT, "hi", 0, parallel="parallel-500"),
    ],
}

PROGRAM = [sys.executable, "-m", "mlm_clwe"]
# One try, on vectors from little text: the way in which mapping methods collapse.
QUICK_MAPPING = ["--set", "restarts=1", "--set", "vectors.dimensions=50"]


def encipher(word: str) -> str:
    return "".join(chr(0x1401 + ord(c) % 512) if c.isalpha() else c for c in word)


@cache
def encode(word: str) -> str:
    """Another script again, and nothing is left of the word's length or of its relatives."""
    draw = random.Random(word)
    letters = "".join(draw.choices(string.ascii_lowercase, k=draw.randint(5, 10)))
    return encipher(letters) if word.isalpha() else word


SPELLINGS: dict[str, Callable[[str], str]] = {"cipher": encipher, "coded": encode}


def respelt(lines: list[str], damage: set[str], spell: Callable[[str], str]) -> list[str]:
    sentences = [list(map(spell, TextPolicy().tokenise(line))) for line in lines]
    if "shuffled" in damage:  # keeps the words' frequencies and the lines' lengths, and no more
        words = [word for sentence in sentences for word in sentence]
        random.Random(0).shuffle(words)
        sentences = [[words.pop() for _ in sentence] for sentence in sentences]
    return [" ".join(each[::-1] if "reversed" in damage else each) for each in sentences]


def numbered(line: str, number: int) -> str:
    """With a reference in its middle, where the check for prose lets it pass."""
    words = line.split()
    words.insert(len(words) // 2, f"({number // 30 + 1}:{number % 30 + 1})")
    return " ".join(words)


def write_inputs(case: Case, tasks: Path, folder: Path) -> None:
    damage = set(case.damage.split("-"))
    spell = SPELLINGS.get(case.damage.rpartition("-")[2], str)
    texts = {}
    for task, language in (case.english or case.task, "en"), (case.task, case.language):
        lines = list(read_lines(tasks / task / f"{language}.txt.xz"))
        count = len(lines) * case.percent // 100
        texts[language] = lines[:count] if count >= 0 else lines[count:]
    own = texts[case.language]
    if damage & {"shuffled", "reversed", *SPELLINGS}:
        own[:] = respelt(own, damage, spell)
    if "mixed" in damage:
        english = read_lines(tasks / case.task / "en.txt.xz")
        unused = list(english)[:: -1 if case.percent > 0 else 1]
        own[::4] = unused[: len(own[::4])]
    for language, lines in texts.items():
        if "numbered" in damage:
            lines = [numbered(line, number) for number, line in enumerate(lines)]
        if "repeated" in damage:
            lines += lines[:30] * 300
        (folder / f"{language}.txt").write_text("\n".join(lines), encoding="utf-8")
    gold = read_lines(tasks / case.task / f"en-{case.language}.gold.tsv")
    pairs = (f"{word}\t{spell(answer)}\n" for word, answer in (line.split("\t") for line in gold))
    (folder / "gold.tsv").write_text("".join(pairs), encoding="utf-8")
    same = read_lines(tasks / case.task / f"en-{case.language}.same")
    (folder / "same.txt").write_text("\n".join(w for w in same if spell(w) == w), encoding="utf-8")


def command(case: Case, tasks: Path, folder: Path) -> list[str]:
    languages = "en", case.language
    texts = [f"{name}={folder / name}.txt" for name in languages if case.percent]
    if case.parallel:
        lines = tasks / case.task / case.parallel
        files = {name: parallel_file(lines, name, case.lines or None, folder) for name in languages}
        texts += ["--parallel", *(f"{name}={path}" for name, path in files.items())]
    if case.method in ("default", "counts"):
        return ["train", *texts, "--resume", *["--no-lstm"] * (case.method == "counts")]
    if case.method != "again":
        return ["align", *texts, "--text", "--recipe", case.method, *QUICK_MAPPING]
    first = load(make(case._replace(method="counts"), tasks, folder.parent))
    pairs = "".join(f"{entry.source}\t{entry.target}\n" for entry in first.lexicon())
    (folder / "own.tsv").write_text(pairs, encoding="utf-8")
    files = [f"{name}={first.folder / VECTORS / name}.vec" for name in languages]
    return ["align", *files, "--recipe", "vecmap-supervised", "--dictionary", f"{folder}/own.tsv"]


def make(case: Case, tasks: Path, out: Path) -> Path:
    folder, start = out / case.name, time.perf_counter()
    if not ((run := folder / "run") / SUMMARY).exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_inputs(case, tasks, folder)
        arguments = [*command(case, tasks, folder), "--out", str(run)]
        with (folder / "log.txt").open("wb") as log:
            status = subprocess.call([*PROGRAM, *arguments], stdout=log, stderr=log)
        outcome = "finished" if (run / SUMMARY).exists() else f"NO RUN, see {log.name}"
        print(f"{case.name}: {outcome}, exit {status}, {time.perf_counter() - start:.0f} s")
    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tasks", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--jobs", type=int, default=1, metavar="N", help="runs at once")
    options = parser.parse_args()
    os.environ.setdefault("OMP_NUM_THREADS", str(max((os.cpu_count() or 1) // options.jobs, 1)))
    for name in options.only:
        # The `again` cases come last, as they start from finished runs.
        for last in False, True:
            cases = [case for case in CASES[name] if (case.method == "again") == last]
            with ThreadPoolExecutor(options.jobs) as pool:
                list(pool.map(partial(make, tasks=options.tasks, out=options.out / name), cases))


if __name__ == "__main__":
    main()
