"""Aligned vectors made directly, so that tests of scoring need no training."""

import numpy as np

from mlm_clwe.embeddings import Embeddings
from mlm_clwe.run.write import write_results


def noisy_pair(source_words, target_words, noise, dimensions=24, seed=0):
    """Row i of one side is row i of the other, plus noise."""
    rng = np.random.default_rng(seed)
    shared = rng.normal(size=(len(source_words), dimensions))
    return (
        Embeddings("aa", source_words, shared),
        Embeddings("bb", target_words, shared + noise * rng.normal(size=shared.shape)),
    )


def numbered_pair(count, noise, **options):
    words = [[f"{letter}{row}" for row in range(count)] for letter in "ab"]
    return noisy_pair(*words, noise, **options)


def write_run(folder, pair, corpora=None):
    return write_results(folder, pair, {}, corpora)


def write_pairs(path, pairs):
    path.write_text("".join("\t".join(map(str, pair)) + "\n" for pair in pairs), encoding="utf-8")
    return str(path)
