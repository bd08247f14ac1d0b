"""Time every verb, as a command and as a Python call, at a usual size and at 10 times that.

    taskset -c 0 python scripts/benchmark_verbs.py
    python scripts/benchmark_verbs.py --folder kept --times 1 --only mine gloss "translate --all"

All inputs are generated. Each figure is a whole process on one thread, so it includes the imports.
A job first makes the runs that it reads, unless `--folder` has kept them. Needs Linux or macOS.
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from mlm_clwe.cli.main import FAILED_RUN

SEED = 2019  # not that of the demo or the tests
DIMENSIONS, QUERIES = 300, 1000
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
PRELUDE = """
import mlm_clwe as clwe
texts, vectors = dict(aa="aa.txt", bb="bb.txt"), dict(aa="aa.vec", bb="bb.vec")
parallel = dict(aa="aa.lines", bb="bb.lines")
files = "align/vectors/aa.vec", "align/vectors/bb.vec"
def labelled(path): return list(zip(*(line.split("\\t")[::-1] for line in lines(path))))
def lines(path): return open(path).read().splitlines()
"""
STUDY = """
tasks: {text: {corpora: {aa: aa.txt, bb: bb.txt}, dictionary: text.tsv}}
methods: {first: {aligned: "train/vectors/{language}.vec"},
          second: {aligned: "reviewed/vectors/{language}.vec"}}
"""


class Job(NamedTuple):
    label: str
    command: str
    call: str | None = None
    """The same work in Python, if the API offers it. It writes to the folder `out`."""
    leaves: str | None = None
    """What the command writes, if later jobs need it or it is not `out`."""
    grows: bool = True
    """Whether it is also timed on larger input."""
    long: bool = False
    """On larger input, only the command is timed."""
    needs: tuple[str, ...] = ()
    """What earlier jobs leave for it, beyond the folders that the command names."""


PHRASES, FILES = "train/tokens/phrase.tables", "align/vectors/aa.vec align/vectors/bb.vec"
TEXTS, LINES = "aa=aa.txt bb=bb.txt", "aa=aa.lines bb=bb.lines"
JOBS = [
    Job("--help", "--help", grows=False),
    Job("demo", "demo", grows=False),
    Job("train --dry-run", f"train {TEXTS} --out out --dry-run"),
    Job("train", f"train {TEXTS} --out train", "clwe.train(texts, 'out')", "train", long=True),
    # The LSTM costs what it does in `train`, so it is not trained on the larger input again.
    Job(
        "train --parallel",
        f"train {TEXTS} --parallel {LINES} --out out",
        "clwe.train(texts, 'out', parallel=parallel)",
        grows=False,
    ),
    Job(
        "train --parallel, no LSTM",
        f"train {TEXTS} --parallel {LINES} --set stages.lstm=false --out out",
        "clwe.train(texts, 'out', parallel=parallel, settings={'stages.lstm': False})",
        long=True,
    ),
    Job("prepare", f"prepare {TEXTS} --out staged", leaves="staged"),
    Job("fit", "fit --out staged", leaves="staged/checkpoints", grows=False),
    Job(
        "export, after fit",
        "export staged",
        leaves="staged/summary.json",
        grows=False,
        needs=("staged/checkpoints",),
    ),
    Job(
        "export --min-count 1",
        "export train --out out --min-count 1",
        "clwe.export('train', 'out', min_count=1)",
    ),
    Job("translate --all", "translate train --all", "list(clwe.load('train').lexicon())"),
    Job(
        "translate --all, a LIFT draft",
        "translate train --all --examples --out out/a.lift",
        "clwe.write_dictionary(clwe.draft_dictionary('train', examples=2), 'out/a.lift')",
    ),
    Job(
        "gloss",
        "gloss train aa.lines",
        "clwe.format_glosses(clwe.gloss_text('train', lines('aa.lines')), 'text')",
    ),
    Job("report", "report train --out out/a.html", "clwe.write_report('train', 'out/a.html')"),
    Job("review", "review train --out out/a.csv", "clwe.write_review_sheet('train', 'out/a.csv')"),
    Job(
        "review --answers",
        "review train --answers answers.csv --out reviewed",
        "clwe.apply_review('train', 'answers.csv', 'out')",
        "reviewed",
        long=True,
    ),
    Job(
        "add-language, no LSTM",
        "add-language train cc=cc.txt --set stages.lstm=false --out out",
        "clwe.add_language('train', 'cc', 'cc.txt', 'out', settings={'stages.lstm': False})",
        long=True,
    ),
    Job(
        "evaluate a run",
        "evaluate train --dictionary text.tsv",
        "clwe.evaluate('train', dictionary='text.tsv')",
    ),
    Job("evaluate --geometry", "evaluate train --geometry", "clwe.geometry('train')"),
    Job(
        "evaluate --similarity",
        "evaluate train --similarity ratings.tsv",
        "clwe.word_similarity(*clwe.open_pair('train'), 'ratings.tsv')",
    ),
    Job(
        "evaluate --induced",
        "evaluate --induced text.tsv --dictionary text.tsv",
        "clwe.evaluate_lexicon('text.tsv', 'text.tsv')",
        grows=False,
    ),
    Job(
        "evaluate --parallel",
        "evaluate train --parallel aa.lines bb.lines",
        "clwe.text_retrieval(*clwe.open_pair('train'), lines('aa.lines'), lines('bb.lines'))",
    ),
    Job(
        "evaluate --classify",
        "evaluate train --classify aa.labels bb.labels",
        "clwe.classification_transfer("
        "*clwe.open_pair('train'), labelled('aa.labels'), labelled('bb.labels'))",
    ),
    Job(
        "compare two runs",
        "compare study.yaml --out out",
        "clwe.compare('study.yaml', 'out')",
        needs=("train", "reviewed"),
    ),
    Job(
        "embed",
        "embed train aa.txt --language aa --out out/a.npy",
        "clwe.embed('train', lines('aa.txt'), 'aa')",
    ),
    Job(
        "embed --method lstm",
        "embed train aa.lines --language aa --method lstm --out out/a.npy",
        "clwe.embed('train', lines('aa.lines'), 'aa', 'lstm')",
    ),
    Job(
        "mine",
        "mine train aa.part bb.part",
        "clwe.mine(*clwe.open_pair('train'), lines('aa.part'), lines('bb.part'))",
    ),
    Job(
        "translate --text, at first",
        "translate train --text aa.lines",
        f"import shutil; shutil.rmtree('{PHRASES}'); "
        "clwe.translate_text('train', lines('aa.lines'))",
        PHRASES,
        long=True,
    ),
    Job(
        "translate --text, again",
        "translate train --text aa.lines",
        "clwe.translate_text('train', lines('aa.lines'))",
        needs=(PHRASES,),
    ),
    Job(
        "align-words",
        f"align-words {LINES} --out out/a.txt",
        "clwe.align_words(parallel, 'out/a.txt')",
    ),
    Job(
        "align --text, one epoch",
        f"align {TEXTS} --text --recipe procrustes --dictionary text.tsv "
        "--set vectors.epochs=1 --out out",
        "clwe.align(texts, 'out', 'procrustes', dictionary='text.tsv', text=True, "
        "settings={'vectors.epochs': 1})",
    ),
    Job(
        "align",
        "align aa=aa.vec bb=bb.vec --out align",
        "clwe.align(vectors, 'out')",
        "align",
        long=True,
    ),
    Job(
        "apply",
        "apply align bb=bb.vec --out out",
        "clwe.write_vectors(clwe.apply_alignment('align', 'bb', 'bb.vec'), 'out/bb.vec')",
    ),
    Job("translate a word", "translate align aa7", "clwe.load('align').translate('aa7')"),
    Job(
        "translate --all, vectors",
        "translate align --all",
        "list(clwe.load('align').lexicon())",
        long=True,
    ),
    Job(
        "evaluate two files",
        f"evaluate {FILES} --dictionary vectors.tsv",
        "clwe.evaluate(*files, 'vectors.tsv')",
    ),
    Job(
        "evaluate --approximate",
        f"evaluate {FILES} --dictionary vectors.tsv --approximate",
        "clwe.evaluate(*files, 'vectors.tsv', retrieval=clwe.RetrievalSettings(approximate=True))",
    ),
]


def write_texts(folder: Path, sentences: int) -> None:
    from mlm_clwe.corpus.synthetic import generate_languages

    words = min(round(22 * sentences**0.5), 5000)  # by Heaps' law, up to the generator's limit
    made = generate_languages(("aa", "bb", "cc"), words, sentences, SEED)
    rng = random.Random(SEED)
    for language, text in made.sentences.items():
        # As in real text, a few words in a hundred are too rare for the vocabulary.
        for at in range(0, sentences, 3):
            text[at] = "".join(rng.sample(made.words[language], 2)) + " " + text[at]
        (folder / f"{language}.part").write_text("\n".join(text[: sentences // 2]))
    made.write(folder)
    pairs = made.pairs("aa", "bb")
    (folder / "text.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in pairs[:QUERIES]))
    answers = "".join(f"{a},{b},y,\n" for a, b in pairs[:100])
    (folder / "answers.csv").write_text(f"aa,bb,right (y/n),correction (bb)\n{answers}")
    (folder / "study.yaml").write_text(STUDY)
    ratings = (f"{a}\t{rng.choice(pairs)[1]}\t{rng.random():.2f}\n" for a, _ in pairs)
    (folder / "ratings.tsv").write_text("".join(ratings))
    write_lines(folder, made.sentences["aa"][: sentences // 10], dict(pairs))


def write_lines(folder: Path, sentences: list[str], meanings: dict[str, str]) -> None:
    """Sentences and their translations, word for word with each two neighbours swapped."""
    own = [re.findall(r"\w+", sentence.lower()) for sentence in sentences]
    swapped = ([w[at] for at in sorted(range(len(w)), key=lambda at: at ^ 1)] for w in own)
    other = [[meanings.get(word, word) for word in words] for words in swapped]
    for language, text in (("aa", own), ("bb", other)):
        lines = [" ".join(words) + ".\n" for words in text]
        (folder / f"{language}.lines").write_text("".join(lines))
        labelled = (f"class{at % 4}\t{line}" for at, line in enumerate(lines))
        (folder / f"{language}.labels").write_text("".join(labelled))


def write_spaces(folder: Path, words: int) -> None:
    """Clusters of unequal sizes, which each language blurs, rotates and slightly reorders."""
    import numpy as np

    from mlm_clwe import Embeddings, write_vectors

    rng = np.random.default_rng(SEED)

    def draw(rows: int) -> np.ndarray:
        return rng.standard_normal((rows, DIMENSIONS), np.float32)

    meanings = draw(500)[rng.zipf(1.2, words) % 500] + draw(words)
    meanings /= np.sqrt(np.arange(5, DIMENSIONS + 5))
    for language in ("aa", "bb"):
        order = np.argsort(np.arange(words) * rng.uniform(0.9, 1.1, words))
        matrix = (meanings + 0.02 * draw(words))[order] @ np.linalg.qr(draw(DIMENSIONS)).Q
        names = [f"{language}{row}" for row in order]
        write_vectors(Embeddings(language, names, matrix.round(4)), folder / f"{language}.vec")
    (folder / "vectors.tsv").write_text("".join(f"aa{n}\tbb{n}\n" for n in range(QUERIES)))


def remove(path: Path) -> None:
    shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


def measure(arguments: list[str], folder: Path, name: str) -> tuple[float, float]:
    """The wall seconds and peak megabytes of a Python process."""
    remove(folder / "out")
    log, start = folder / "log", time.perf_counter()
    with log.open("w") as file:
        child = subprocess.Popen(
            [sys.executable, *arguments],
            cwd=folder,
            env=os.environ | ONE_THREAD,
            stdout=subprocess.DEVNULL,
            stderr=file,
        )
        _, status, usage = os.wait4(child.pid, 0)
    # A run with a failed verdict has done all of its work.
    if os.waitstatus_to_exitcode(status) not in (0, FAILED_RUN):
        sys.exit(f"{name} failed:\n{log.read_text()}")
    wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{name}: {wall:.2f} s, {cpu:.2f} CPU s, {megabytes:.0f} MB", file=sys.stderr)
    return wall, megabytes


def cells(job: Job, folder: Path, python: bool) -> list[str | None]:
    """The command's seconds, the call's seconds, and the megabytes of both."""
    named = {*job.needs, *(word.split("/")[0] for word in job.command.split()[1:])}
    for earlier in JOBS[: JOBS.index(job)]:
        if earlier.leaves in named and not (folder / earlier.leaves).exists():
            cells(earlier, folder, python=False)
    if job.leaves:
        remove(folder / job.leaves)
    name = f"{folder.name} {job.label}"
    found = [measure(["-m", "mlm_clwe", *job.command.split()], folder, name)]
    if job.call and python:
        found.append(measure(["-c", PRELUDE + job.call], folder, f"{name} (Python)"))
    times = [f"{seconds:.{0 if seconds >= 10 else 1}f}" for seconds, _ in found]
    return [*times, None][:2] + [", ".join(f"{megabytes:.0f}" for _, megabytes in found)]


def is_named(job: Job, name: str) -> bool:
    """By its label, or by whole words at the start of that."""
    return bool(re.match(re.escape(name) + "([ ,]|$)", job.label))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("--sentences", type=int, default=4000, help="of each text, at the usual size")
    add("--words", type=int, default=10_000, help="of each vector file, at the usual size")
    add("--times", type=int, nargs="+", default=[1, 10], help="multiples of the usual size")
    add("--only", nargs="+", metavar="NAME", help="the rows that start so (default: all)")
    add("--no-python", action="store_true", help="time only the commands")
    add("--folder", type=Path, help="keeps the inputs and runs (default: a temporary one)")
    options = parser.parse_args()
    for name in options.only or ():
        if not any(is_named(job, name) for job in JOBS):
            parser.error(
                f"no row is called {name!r}; choose from: " + "; ".join(job.label for job in JOBS)
            )
    jobs = [job for job in JOBS if any(is_named(job, name) for name in options.only or [job.label])]
    header, rows = ["Job"], [[job.label] for job in jobs]
    with tempfile.TemporaryDirectory() as temporary:
        for times in options.times:
            sentences, words = times * options.sentences, times * options.words
            folder = Path(options.folder or temporary, f"{sentences}-{words}")
            if not (folder / "vectors.tsv").exists():
                folder.mkdir(parents=True, exist_ok=True)
                # A child's peak memory starts from its parent's, so NumPy stays out of this one.
                with ProcessPoolExecutor(1) as process:
                    process.submit(write_texts, folder, sentences).result()
                    process.submit(write_spaces, folder, words).result()
            header += [f"{times}× command s", f"{times}× Python s", f"{times}× MB"]
            for job, row in zip(jobs, rows, strict=True):
                is_first = times == options.times[0]
                python = not options.no_python and (is_first or not job.long)
                row += cells(job, folder, python) if job.grows or is_first else [None] * 3

    from mlm_clwe.io.tables import format_table

    print(format_table(header, rows, "markdown"))


if __name__ == "__main__":
    main()
