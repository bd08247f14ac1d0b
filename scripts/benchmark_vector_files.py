"""Time reading and writing word2vec text against gensim, in CPU seconds of one process.

python scripts/benchmark_vector_files.py                 # 200,000 x 300, generated
python scripts/benchmark_vector_files.py --file wiki.en.vec
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from mlm_clwe.embeddings import Embeddings
from mlm_clwe.io.vector_files import read_vectors, write_vectors


def timed(name: str, job: Callable[[], Any]) -> tuple[Any, float]:
    start = time.process_time()
    result = job()
    seconds = time.process_time() - start
    print(f"{name:<16}{seconds:7.1f} s")
    return result, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--file", type=Path, help="word2vec text with a header")
    parser.add_argument("--words", type=int, default=200_000)
    parser.add_argument("--dimensions", type=int, default=300)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        path = options.file or Path(folder, "generated.vec")
        if not options.file:
            # Four decimals, as in published fastText files.
            shape = (options.words, options.dimensions)
            matrix = (np.random.default_rng(0).standard_normal(shape, np.float32) / 10).round(4)
            vectors = Embeddings("xx", [f"word{row}" for row in range(len(matrix))], matrix)
            timed("write, mlm-clwe", lambda: write_vectors(vectors, path))
        ours, our_time = timed("read, mlm-clwe", lambda: read_vectors(path))
        theirs, their_time = timed("read, gensim", lambda: KeyedVectors.load_word2vec_format(path))
    np.testing.assert_allclose(ours.matrix, theirs.vectors[: len(ours)], rtol=1e-6)
    print(f"{ours}: the same numbers, read {their_time / our_time:.1f} times as fast")


if __name__ == "__main__":
    main()
