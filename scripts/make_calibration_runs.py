"""Make good and broken runs from real text, for calibrate_verdict.py.

    python scripts/make_calibration_runs.py TASKS OUT

TASKS holds the benchmark's folders, each with `<language>.txt.xz` and `en-<language>.gold.tsv`.
Each case leaves OUT/<case>/run and OUT/<case>/gold.tsv. Finished cases are skipped.
"""

import argparse
import random
import time
from pathlib import Path
from typing import NamedTuple

from mlm_clwe.baselines.align import align
from mlm_clwe.core.files import read_lines
from mlm_clwe.core.text import TextPolicy
from mlm_clwe.pipeline.train import train


class Case(NamedTuple):
    task: str
    language: str
    sentences: int
    damage: str = "plain"  # any of: cipher (another script), shuffled (words in random order)
    method: str = "counts"  # `counts` and `lstm` are train without and with it; else a recipe

    @property
    def name(self) -> str:
        return "_".join(map(str, self))


# One try, on vectors from little text: the way in which mapping methods collapse.
QUICK_MAPPING = {"restarts": 1, "vectors.dimensions": 50}

CASES = [
    *(
        Case("captions-14k", language, sentences, damage)
        for language in ("fr", "de")
        for sentences, damage in [
            (6000, "plain"),
            (6000, "cipher"),
            (2000, "plain"),
            (2000, "cipher"),
            (1000, "cipher"),
            (400, "cipher"),
            (4000, "shuffled"),
            (4000, "shuffled-cipher"),
        ]
    ),
    Case("captions-14k", "cs", 6000),
    Case("captions-14k", "cs", 3000, "cipher"),
    Case("captions-14k", "cs", 1000, "cipher"),
    Case("europarl-50k", "fr", 3000),
    Case("europarl-50k", "fr", 3000, "cipher"),
    Case("europarl-50k", "fr", 1000, "cipher"),
    Case("news-50k", "ru", 2000),
    Case("news-50k", "ru", 6000),
    Case("news-50k", "fi", 4000),
    Case("news-50k", "fi", 4000, "cipher"),
    Case("wikipedia-50k", "de", 4000),
    Case("wikipedia-50k", "de", 4000, "cipher"),
    Case("wikipedia-50k", "de", 1500, "cipher"),
    Case("captions-14k", "cs", 700, "cipher"),
    Case("captions-14k", "cs", 2000, "cipher"),
    Case("captions-14k", "cs", 2500, "shuffled-cipher"),
    Case("captions-14k", "de", 3000),
    Case("news-50k", "fi", 1500, "cipher"),
    Case("wikipedia-50k", "de", 1000, "cipher"),
    Case("captions-14k", "de", 2000, "plain", "lstm"),
    Case("captions-14k", "cs", 1500, "cipher", "lstm"),
    Case("captions-14k", "fr", 5000, "plain", "muse"),
    Case("captions-14k", "de", 5000, "plain", "muse"),
]


def encipher(text: str) -> str:
    return "".join(chr(0x1401 + ord(c) % 512) if c.isalpha() else c for c in text.lower())


def shuffle_words(lines: list[str]) -> list[str]:
    """Keep the words' frequencies and the lines' lengths, and nothing else."""
    sentences = [TextPolicy().tokenise(line) for line in lines]
    words = [word for sentence in sentences for word in sentence]
    random.Random(0).shuffle(words)
    return [" ".join(words.pop() for _ in sentence) for sentence in sentences]


def write_inputs(case: Case, tasks: Path, folder: Path) -> dict[str, Path]:
    spell = encipher if "cipher" in case.damage else str
    sources = {language: folder / f"{language}.txt" for language in ("en", case.language)}
    for language, path in sources.items():
        lines = list(read_lines(tasks / case.task / f"{language}.txt.xz"))[: case.sentences]
        if language != "en":
            lines = list(map(spell, shuffle_words(lines) if "shuffled" in case.damage else lines))
        path.write_text("\n".join(lines), encoding="utf-8")
    gold = read_lines(tasks / case.task / f"en-{case.language}.gold.tsv")
    pairs = (f"{word}\t{spell(answer)}\n" for word, answer in (line.split("\t") for line in gold))
    (folder / "gold.tsv").write_text("".join(pairs), encoding="utf-8")
    return sources


def make(case: Case, tasks: Path, out: Path) -> None:
    folder = out / case.name
    folder.mkdir(parents=True, exist_ok=True)
    sources = write_inputs(case, tasks, folder)
    if case.method in ("counts", "lstm"):
        train(sources, folder / "run", settings={"stages.lstm": case.method == "lstm"}, resume=True)
    else:
        align(sources, folder / "run", case.method, text=True, settings=QUICK_MAPPING)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tasks", type=Path)
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    for case in CASES:
        if not (options.out / case.name / "run" / "summary.json").exists():
            start = time.process_time()
            make(case, options.tasks, options.out)
            print(f"{case.name}: {time.process_time() - start:.0f} s", flush=True)


if __name__ == "__main__":
    main()
