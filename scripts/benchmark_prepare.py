"""Time corpus preparation and record its peak memory, at one size and at multiples of it.

    python scripts/benchmark_prepare.py en=en.txt.xz de=de.txt.xz --times 1 10 --workers 2

A multiple repeats the lines of the text files, each time with another word at their end, as true
repeats would be left out. So the text grows and the vocabulary does not. Each size runs in a
process of its own. Needs Linux or macOS.
"""

import argparse
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from mlm_clwe.cli.arguments import parse_sources
from mlm_clwe.corpus.prepare import prepare_corpora
from mlm_clwe.corpus.settings import CorpusSettings
from mlm_clwe.corpus.sources import find_files
from mlm_clwe.io.files import read_lines
from mlm_clwe.io.tables import format_table

HEADER = ["Times", "M tokens", "Wall s", "CPU s", "M tokens/wall s", "M tokens/CPU s"]
HEADER += ["Main MB", "Worker MB"]


def repeat(source: str, times: int, path: Path) -> Path:
    with path.open("w", encoding="utf-8") as out:
        for number in range(times):
            word = "".join(chr(ord("a") + int(digit)) for digit in str(number))
            for file in find_files(source):
                out.writelines(f"{line} {word}\n" for line in read_lines(file))
    return path


def measure(sources: dict[str, str], times: int, workers: int) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        repeated = {
            name: repeat(path, times, Path(folder, f"{name}.txt")) for name, path in sources.items()
        }
        start, cpu_before = time.perf_counter(), time.process_time()
        corpora = prepare_corpora(repeated, CorpusSettings(workers=workers), Path(folder, ".out"))
        wall = time.perf_counter() - start
        millions = sum(len(corpus.tokens) for corpus in corpora) / 1e6
    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    cpu = sum(usage.ru_utime + usage.ru_stime for usage in usages) - cpu_before
    per_megabyte = 2**20 if sys.platform == "darwin" else 2**10
    return [
        str(times),
        *(f"{value:.1f}" for value in (millions, wall, cpu)),
        *(f"{millions / seconds:.2f}" for seconds in (wall, cpu)),
        *(f"{usage.ru_maxrss / per_megabyte:.0f}" for usage in usages),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", nargs="+", metavar="LANGUAGE=PATH")
    parser.add_argument("--times", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--workers", type=int, default=0)
    options = parser.parse_args()
    sources, rows = parse_sources(options.corpora), []
    for times in options.times:
        with ProcessPoolExecutor(1) as process:
            rows.append(process.submit(measure, sources, times, options.workers).result())
    print(format_table(HEADER, rows, "markdown"))


if __name__ == "__main__":
    main()
