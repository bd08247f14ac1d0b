"""CPU time of word alignment at several sizes, from reading the files to the links.

    python scripts/benchmark_alignment.py en=nt.en.txt sw=nt.sw.txt [--lines 700 7000 70000]

A size beyond that of the files repeats them.
"""

import argparse
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import mlm_clwe.parallel.aligner  # noqa: F401 - so that loading it is not timed
from mlm_clwe.cli.arguments import parse_sources
from mlm_clwe.io.files import read_lines
from mlm_clwe.pipeline.align_words import align_words


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("texts", nargs=2, metavar="LANGUAGE=PATH")
    parser.add_argument("--lines", type=int, nargs="+", default=[700, 7000, 70_000])
    options = parser.parse_args()
    texts = {name: list(read_lines(path)) for name, path in parse_sources(options.texts).items()}
    for count in options.lines:
        with tempfile.TemporaryDirectory() as folder:
            files = {name: Path(folder, f"{name}.txt") for name in texts}
            for name, lines in texts.items():
                files[name].write_text("\n".join(islice(cycle(lines), count)), encoding="utf-8")
            start = time.process_time()
            links = sum(map(len, align_words(files)))
            print(f"{count:,} lines: {links:,} links in {time.process_time() - start:.1f} s")


if __name__ == "__main__":
    main()
