"""Time and memory of exact CSLS for some queries, and the agreement of approximate search.

Without files it searches generated vectors. `--save` writes those, and the answers as a
dictionary: another scorer that gives the same answers reports 100% on it.
"""

import argparse
import logging
import resource
import time
from pathlib import Path

import numpy as np

from mlm_clwe.embeddings import Embeddings
from mlm_clwe.io.vector_files import read_vectors, write_vectors
from mlm_clwe.retrieval.rules import retrieve
from mlm_clwe.retrieval.settings import RetrievalSettings


def generated(words: int, dimensions: int) -> list[Embeddings]:
    """Two noisy copies of one off-centre cloud, whose variance falls from axis to axis."""
    random = np.random.default_rng(0)
    shared = random.standard_normal((words, dimensions), np.float32)
    sides = []
    for language in ("source", "target"):
        matrix = random.standard_normal(shared.shape, np.float32)
        matrix += shared
        matrix += 0.3
        matrix *= np.arange(1, dimensions + 1) ** -0.4
        sides.append(Embeddings(language, [f"w{row}" for row in range(words)], matrix))
    return sides


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("vectors", nargs="*", help="two files of aligned vectors")
    add("--words", type=int, default=200_000)
    add("--dimensions", type=int, default=300)
    add("--queries", type=int, default=1500)
    add("--top", type=int, default=10)
    add("--approximate", action="store_true", help="search again, approximately")
    add("--save", type=Path, metavar="DIR")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    files = [read_vectors(path, max_words=options.words) for path in options.vectors]
    source, target = files or generated(options.words, options.dimensions)
    rows = np.arange(min(options.queries, len(source)))

    answers = []
    for approximate in (False, True)[: 1 + options.approximate]:
        wall, cpu = time.perf_counter(), time.process_time()
        settings = RetrievalSettings(approximate=approximate)
        answers.append(retrieve(rows, source, target, options.top, settings).indices.numpy())
        shared = answers[0][:, :, None] == answers[-1][:, None, :]
        print(
            f"{'approximate' if approximate else 'exact'}: {len(source):,} x {len(target):,} words,"
            f" {time.process_time() - cpu:.1f} CPU s, {time.perf_counter() - wall:.1f} wall s,"
            f" peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024e-9:.2f} GB,"
            f" {shared[:, 0, 0].mean():.1%} of first answers as in exact search,"
            f" {shared.any(2).mean():.1%} of its {options.top} best found"
        )
    if options.save:
        options.save.mkdir(parents=True)
        write_vectors(source, options.save / "source.vec")
        write_vectors(target, options.save / "target.vec")
        lines = (f"{source.words[row]}\t{target.words[answers[0][row, 0]]}\n" for row in rows)
        (options.save / "answers.tsv").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
