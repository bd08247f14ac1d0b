"""Train on a folder of tasks and print accuracy, time and peak memory, a JSON line for each pair.

A task is a folder with `<language>.txt.xz` for English and other languages, and
`en-<language>.gold.tsv` for each of the others. Options after `--` go to `mlm-clwe train`:

    python scripts/benchmark_accuracy.py TASKS --out runs --only captions-14k:de -- --no-lstm

A run's line is kept beside its folder, and a second call prints it again without training.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from mlm_clwe.cli.main import FAILED_RUN
from mlm_clwe.corpus.corpus import spread
from mlm_clwe.io.files import read_json, read_lines, write_json

HEADLINE_QUERIES = 1000


def selected(tasks: Path, only: list[str]) -> Iterator[tuple[Path, list[str]]]:
    """Each run's task and languages: those named, or else every pair on its own."""
    for choice in only:
        task, _, languages = choice.partition(":")
        yield tasks / task, languages.split(",")
    if not only:
        for gold in sorted(tasks.glob("*/en-*.gold.tsv")):
            yield gold.parent, [gold.name.removeprefix("en-").removesuffix(".gold.tsv")]


def corpus_file(task: Path, language: str, sentences: int | None, out: Path) -> Path:
    whole = task / f"{language}.txt.xz"
    if sentences is None:
        return whole
    head = out / f"{task.name}.{language}.{sentences}.txt"
    head.write_text("\n".join(islice(read_lines(whole), sentences)), encoding="utf-8")
    return head


def parallel_file(folder: Path, language: str, lines: int | None, out: Path) -> Path:
    whole = folder / f"{language}.txt.xz"
    if lines is None:
        return whole
    texts = list(read_lines(whole))
    part = out / f"{folder.parent.name}.{folder.name}.{language}.{lines}.txt"
    chosen = spread(len(texts), min(lines, len(texts)))
    part.write_text("".join(f"{texts[number]}\n" for number in chosen), encoding="utf-8")
    return part


def timed(command: list[str]) -> dict[str, float]:
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, FAILED_RUN):
        raise SystemExit(f"failed: {' '.join(command)}")
    return {
        "seconds": round(time.perf_counter() - start),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime),
        "peak_gb": round(usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6), 2),
    }


def score(task: Path, language: str, run: Path, scorer: Path | None) -> dict[str, Any]:
    vectors = [str(run / "vectors" / f"{name}.vec") for name in ("en", language)]
    if scorer:
        command = [sys.executable, str(scorer), str(task), language, *vectors]
    else:
        pairs = list(read_lines(task / f"en-{language}.gold.tsv"))
        queries = set(islice(dict.fromkeys(p.split("\t")[0] for p in pairs), HEADLINE_QUERIES))
        gold = run / f"headline.{language}.tsv"
        gold.write_text("\n".join(p for p in pairs if p.split("\t")[0] in queries), "utf-8")
        command = [sys.executable, "-m", "mlm_clwe", "evaluate", *vectors]
        command += ["--dictionary", str(gold), "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tasks", type=Path)
    parser.add_argument(
        "--out", type=Path, required=True, help="one folder for each set of options"
    )
    parser.add_argument("--only", nargs="+", default=[], metavar="TASK:LANGUAGE[,LANGUAGE]")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--sentences", type=int, help="use this many of each other language")
    parser.add_argument("--english-sentences", type=int, help="use this many of English")
    parser.add_argument("--parallel", metavar="FOLDER", help="of translated lines, in each task")
    parser.add_argument("--lines", type=int, help="use this many of those, evenly spread")
    parser.add_argument(
        "--scorer",
        type=Path,
        help="a script to call as SCORER TASK LANGUAGE EN.vec OTHER.vec; by default, `evaluate` "
        "on the gold list's first 1,000 words",
    )
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    args, options = parser.parse_args(sys.argv[1:split]), sys.argv[split + 1 :]
    args.out.mkdir(parents=True, exist_ok=True)

    for task, languages in selected(args.tasks, args.only):
        sizes = {"en": args.english_sentences} | dict.fromkeys(languages, args.sentences)
        corpora = [f"{name}={corpus_file(task, name, n, args.out)}" for name, n in sizes.items()]
        if args.parallel and args.lines != 0:
            files = {n: parallel_file(task / args.parallel, n, args.lines, args.out) for n in sizes}
            corpora += ["--parallel", *(f"{name}={path}" for name, path in files.items())]
        for seed in args.seeds:
            run = args.out / "-".join([task.name, *languages, str(seed)])
            record = run.with_name(f"{run.name}.json")
            command = [*corpora, "--out", str(run), "--seed", str(seed), *options]
            if not record.exists():
                cost = timed([sys.executable, "-m", "mlm_clwe", "train", *command])
                write_json(record, {"command": command, "cost": cost})
            saved = read_json(record)
            if saved["command"] != command:
                raise SystemExit(f"{run} was trained with other options; name another --out")
            for language in languages:
                scores = score(task, language, run, args.scorer)
                line = {"run": run.name, "language": language, **scores, **saved["cost"]}
                print(json.dumps(line), flush=True)


if __name__ == "__main__":
    main()
