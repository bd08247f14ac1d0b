"""Make good and broken runs from real text, for calibrate_verdict.py.

    python scripts/make_calibration_runs.py TASKS OUT [--only fit]

TASKS holds the benchmark's folders, each with `<language>.txt.xz` and `en-<language>.gold.tsv`.
The `fit` runs take their sentences from the start of a corpus, and the `blind` ones from its end.
Each case leaves `run` and `gold.tsv` in OUT/<set>/<case>. Finished cases are skipped.
"""

import argparse
import random
import string
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from mlm_clwe.io.files import read_lines
from mlm_clwe.io.lexicon import Lexicon
from mlm_clwe.pipeline.align import align
from mlm_clwe.pipeline.train import train
from mlm_clwe.run.layout import SUMMARY, VECTORS
from mlm_clwe.text.policy import TextPolicy

CAPTIONS, EUROPARL, NEWS, WIKIPEDIA = "captions-14k", "europarl-50k", "news-50k", "wikipedia-50k"


class Case(NamedTuple):
    task: str
    language: str
    sentences: int
    damage: str = "plain"
    """To the second language: any of SPELLINGS and `shuffled` or `reversed` (the word order)."""
    method: str = "counts"
    """`lstm` and `counts` are `train` with and without the LSTM. `again` maps the vector files
    of `counts` onto each other by that run's own lexicon: the hardest case to judge without
    text. Anything else is a recipe for `align --text`."""

    @property
    def name(self) -> str:
        return "_".join(map(str, self))


CASES = {
    "fit": [
        *(
            Case(CAPTIONS, language, sentences, damage)
            for language in ("fr", "de", "cs")
            for sentences, damage in [(400, "cipher"), (1000, "cipher"), (2000, "cipher")]
        ),
        Case(CAPTIONS, "fr", 2000),
        Case(CAPTIONS, "fr", 6000),
        Case(CAPTIONS, "fr", 6000, "coded"),
        Case(CAPTIONS, "fr", 4000, "shuffled"),
        Case(CAPTIONS, "fr", 4000, "shuffled-cipher"),
        Case(CAPTIONS, "de", 6000, "reversed-cipher"),
        Case(CAPTIONS, "cs", 3000, "cipher"),
        Case(CAPTIONS, "cs", 6000),
        Case(CAPTIONS, "cs", 6000, "coded"),
        Case(EUROPARL, "fr", 500, "cipher"),
        Case(EUROPARL, "fr", 1000, "cipher"),
        Case(EUROPARL, "fr", 3000),
        Case(EUROPARL, "fr", 3000, "coded"),
        Case(NEWS, "ru", 2000),
        Case(NEWS, "fi", 4000),
        Case(WIKIPEDIA, "de", 1500, "cipher"),
        Case(WIKIPEDIA, "de", 4000),
        Case(CAPTIONS, "cs", 1500, "cipher", "lstm"),
        Case(CAPTIONS, "cs", 1000, "cipher", "again"),
        Case(CAPTIONS, "cs", 2000, "shuffled-cipher", "again"),
        Case(CAPTIONS, "fr", 2000, "plain", "again"),
        Case(NEWS, "ru", 2000, "plain", "again"),
        Case(NEWS, "fi", 4000, "plain", "again"),
        Case(WIKIPEDIA, "de", 1500, "cipher", "again"),
        Case(CAPTIONS, "fr", 5000, "plain", "muse"),
        # The default runs of docs/results.md.
        *(Case(CAPTIONS, language, 14500, "plain", "lstm") for language in ("fr", "de", "cs")),
        *(Case(NEWS, language, 50000, "plain", "lstm") for language in ("ru", "fi")),
        Case(EUROPARL, "fr", 50000, "plain", "lstm"),
        Case(WIKIPEDIA, "de", 50000, "plain", "lstm"),
        Case("wikipedia-300k", "de", 8000, "plain", "lstm"),
    ],
    "blind": [
        # Meant to fail.
        Case(CAPTIONS, "de", 3000, "shuffled"),
        Case(NEWS, "fi", 3000, "shuffled"),
        Case(CAPTIONS, "cs", 5000, "shuffled-cipher"),
        Case(CAPTIONS, "de", 2000, "shuffled-cipher", "lstm"),
        Case(EUROPARL, "fr", 2000, "shuffled-cipher"),
        Case(WIKIPEDIA, "de", 2000, "shuffled-cipher"),
        Case(CAPTIONS, "cs", 4000, "reversed-cipher"),
        Case(NEWS, "ru", 1000),
        Case(NEWS, "ru", 3000),
        Case(NEWS, "fi", 2000),
        Case(NEWS, "fi", 5000, "cipher"),
        Case(WIKIPEDIA, "de", 1000, "cipher"),
        Case(WIKIPEDIA, "de", 2000, "coded"),
        Case(CAPTIONS, "de", 4000, "plain", "muse"),
        Case(CAPTIONS, "cs", 4000, "plain", "muse"),
        Case(NEWS, "ru", 2500, "plain", "again"),
        Case(NEWS, "fi", 3000, "plain", "again"),
        Case(CAPTIONS, "de", 3000, "reversed-cipher", "again"),
        # Meant to work.
        Case(CAPTIONS, "de", 1500),
        Case(CAPTIONS, "de", 3000, "cipher"),
        Case(CAPTIONS, "de", 5000),
        Case(CAPTIONS, "de", 8000, "coded"),
        Case(CAPTIONS, "cs", 5000),
        Case(CAPTIONS, "cs", 8000, "cipher"),
        Case(CAPTIONS, "fr", 1500),
        Case(CAPTIONS, "fr", 3000, "cipher"),
        Case(EUROPARL, "fr", 800),
        Case(EUROPARL, "fr", 1500, "cipher"),
        Case(EUROPARL, "fr", 2500),
        Case(WIKIPEDIA, "de", 10000),
        Case(NEWS, "ru", 30000),
        Case(CAPTIONS, "de", 2500, "plain", "lstm"),
        Case(CAPTIONS, "de", 4000, "plain", "again"),
        Case(EUROPARL, "fr", 2000, "plain", "again"),
    ],
}

# One try, on vectors from little text: the way in which mapping methods collapse.
QUICK_MAPPING = {"restarts": 1, "vectors.dimensions": 50}


def encipher(word: str) -> str:
    return "".join(chr(0x1401 + ord(c) % 512) if c.isalpha() else c for c in word)


@cache
def encode(word: str) -> str:
    """Another script again, and nothing is left of the word's length or of its relatives."""
    draw = random.Random(word)
    letters = "".join(draw.choices(string.ascii_lowercase, k=draw.randint(5, 10)))
    return encipher(letters) if word.isalpha() else word


SPELLINGS: dict[str, Callable[[str], str]] = {"cipher": encipher, "coded": encode}


def damaged(lines: list[str], damage: str, spell: Callable[[str], str]) -> list[str]:
    sentences = [list(map(spell, TextPolicy().tokenise(line))) for line in lines]
    if "shuffled" in damage:  # keeps the words' frequencies and the lines' lengths, and no more
        words = [word for sentence in sentences for word in sentence]
        random.Random(0).shuffle(words)
        sentences = [[words.pop() for _ in sentence] for sentence in sentences]
    return [" ".join(each[::-1] if "reversed" in damage else each) for each in sentences]


def write_inputs(case: Case, tasks: Path, folder: Path, blind: bool) -> dict[str, Path]:
    spell = SPELLINGS.get(case.damage.rpartition("-")[2], str)
    part = slice(-case.sentences, None) if blind else slice(case.sentences)
    sources = {language: folder / f"{language}.txt" for language in ("en", case.language)}
    for language, path in sources.items():
        lines = list(read_lines(tasks / case.task / f"{language}.txt.xz"))[part]
        if language != "en" and case.damage != "plain":
            lines = damaged(lines, case.damage, spell)
        path.write_text("\n".join(lines), encoding="utf-8")
    gold = read_lines(tasks / case.task / f"en-{case.language}.gold.tsv")
    pairs = (f"{word}\t{spell(answer)}\n" for word, answer in (line.split("\t") for line in gold))
    (folder / "gold.tsv").write_text("".join(pairs), encoding="utf-8")
    return sources


def make(case: Case, tasks: Path, folder: Path, blind: bool) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    sources, out = write_inputs(case, tasks, folder, blind), folder / "run"
    if case.method in ("counts", "lstm"):
        train(sources, out, settings={"stages.lstm": case.method == "lstm"}, resume=True)
    elif case.method == "again":
        first = train(sources, folder / "first", settings={"stages.lstm": False}, resume=True)
        files = {name: first.folder / VECTORS / f"{name}.vec" for name in first}
        lexicon = Lexicon([entry[:2] for entry in first.lexicon()])
        align(files, out, "vecmap-supervised", dictionary=lexicon)
    else:
        align(sources, out, case.method, text=True, settings=QUICK_MAPPING)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tasks", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES)
    options = parser.parse_args()
    for name in options.only:
        for case in CASES[name]:
            if not ((folder := options.out / name / case.name) / "run" / SUMMARY).exists():
                print(name, case.name, flush=True)
                make(case, options.tasks, folder, name == "blind")


if __name__ == "__main__":
    main()
