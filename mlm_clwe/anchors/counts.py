"""How often words stand near each other."""

from collections.abc import Iterator

import numpy as np

from mlm_clwe.anchors.sparse import Sparse
from mlm_clwe.corpus.corpus import Corpus

NEAR = 3
WINDOW = 10
_STRETCHES = 1000


def _sample(corpus: Corpus, max_tokens: int) -> tuple[np.ndarray, np.ndarray]:
    """Tokens and their sentence numbers: all, or stretches spread evenly over the corpus."""
    total = len(corpus.tokens)
    if total <= max_tokens:
        positions = np.arange(total)
    else:
        length = max(max_tokens // _STRETCHES, min(max_tokens, 100))
        starts = np.linspace(0, total - length, max_tokens // length, dtype=np.int64)
        positions = (starts[:, None] + np.arange(length)).ravel()
    return corpus.tokens[positions], np.searchsorted(corpus.offsets, positions, side="right")


def count_contexts(corpus: Corpus, max_tokens: int) -> Iterator[tuple[str, Sparse]]:
    """Named word-by-word counts within a sentence: four single positions and two windows."""
    tokens, sentences = _sample(corpus, max_tokens)
    size = len(corpus.words)
    listed = tokens < size

    def following(*distances: int) -> Sparse:
        first, second = [], []
        for distance in distances:
            together = sentences[distance:] == sentences[:-distance]
            together &= listed[distance:] & listed[:-distance]
            first.append(tokens[:-distance][together])
            second.append(tokens[distance:][together])
        rows, columns = np.concatenate(first), np.concatenate(second)
        return Sparse((np.ones(len(rows), np.float32), (rows, columns)), shape=(size, size))

    after = Sparse((size, size), dtype=np.float32)
    for distance in range(1, NEAR + 1):
        counts = following(distance)
        after += counts
        if distance < NEAR:
            yield f"right{distance}", counts
            yield f"left{distance}", counts.T.tocsr()
    yield "near", after + after.T
    after += following(*range(NEAR + 1, WINDOW + 1))
    yield "window", after + after.T
