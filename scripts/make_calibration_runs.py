"""Make good and broken runs from real text, for calibrate_verdict.py.

    python scripts/make_calibration_runs.py TASKS OUT [--only blind] [--jobs 8]

TASKS holds the benchmark's folders, each with `<language>.txt.xz`, `en-<language>.gold.tsv` and
`en-<language>.same`, the words that translate as themselves.
`bible-more` is laid out as `bible-halves`, and `nt-more-<language>` as `nt-only`, from
Christodouloupoulos and Steedman's Bibles with MUSE's dictionaries.
The `blind` runs have default settings, and other languages or other text than the `fit` runs.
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
MORE = "bible-more"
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


def with_lines(language: str, percent: int, lines: str) -> Case:
    return Case(f"nt-more-{language}", language, percent, parallel=lines)


WITHOUT_LSTM = (CAPTIONS, "de", 30), (BIBLE, "sw", 40), (BIBLE, "ar", 15), (AFRICA, "so", 8)

CASES = {
    "fit": [
        *(Case(*case, method=m) for case in WITHOUT_LSTM for m in ("counts", "again")),
        Case(BIBLE, "sw", 30, "coded", "counts"),
        Case(CAPTIONS, "de", 100, method="vecmap-identical"),
        Case(CAPTIONS, "de", 30, method="muse"),
        Case(EUROPARL, "fr", 20, method="vecmap-identical"),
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
        *(Case(NT, name, parallel=lines) for name in ("sw", "tr", "am", "hi") for lines in LINES),
        *(Case(MINORITY, name, parallel=lines) for name in ("ee", "quc") for lines in LINES),
        *(Case(NT, n, parallel=LINES[0], lines=k) for n in ("sw", "tr") for k in (100, 2000)),
        *(Case(NT, name, 0, parallel=LINES[1]) for name in ("sw", "tr", "am")),
        *(with_lines(name, 0, LINES[1]) for name in ("he", "vi", "lt")),
        with_lines("he", 0, LINES[0]),
        *sizes(MORE, "he", 80, 30),
        *sizes(MORE, "vi", 60, 20),
        *sizes(MORE, "ja", 50, 15),
        *sizes(MORE, "lt", 70, 25),
        *sizes(MORE, "es", 45, 12),
        Case(MORE, "ru", 55),
    ],
    "blind": [
        *sizes(MORE, "hu", 100, 45, 15),
        *sizes(MORE, "id", 70, 30, 10),
        *sizes(MORE, "tl", 60, 25, 6),
        *sizes(MORE, "fa", 35, 12),
        *sizes(MORE, "zh", 55, 20),
        *sizes(MORE, "th", 35, 15),
        Case(MORE, "pl", 30),
        *sizes(MORE, "sq", 40, 10),
        *sizes(MORE, "nl", 35, 3),
        Case(MORE, "ro", 50),
        Case(MORE, "id", 25, "shuffled-numbered"),
        Case(MORE, "tl", 40, "repeated"),
        Case(MORE, "fa", 30, "mixed"),
        Case(MORE, "hu", 20, english=AFRICA),
        Case(MORE, "sq", 15, english=CAPTIONS),
        Case(AFRICA, "sw", 65),
        Case(AFRICA, "so", 45),
        Case(AFRICA, "yo", 8),
        Case(NEWS, "ru", 35),
        Case(NEWS, "fi", -40),
        Case(WIKIPEDIA, "de", -25),
        Case(CAPTIONS, "de", 75),
        Case(CAPTIONS, "cs", 35),
        Case(CAPTIONS, "fr", 7),
        *sizes(EUROPARL, "fr", 20, -3),
        Case(f"{EUROPARL}-cipher", "fr", -6),
        *(with_lines(name, 0, LINES[1]) for name in ("hu", "id", "tl", "fa")),
        with_lines("id", 0, LINES[0]),
        with_lines("hu", 100, LINES[1]),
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
