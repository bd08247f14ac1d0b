"""How often words stand near each other."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array

from mlm_clwe.corpus.corpus import Corpus

_BLOCK_SENTENCES = 200_000


def count_following(corpus: Corpus, distances: Iterable[int], size: int) -> csr_array:
    """[size, size]: how often a column's word stands so far after a row's, in one sentence."""
    distances, total = list(distances), csr_array((size, size), dtype=np.float32)
    for first in range(0, corpus.sentences, _BLOCK_SENTENCES):
        block = corpus.select(np.arange(first, min(first + _BLOCK_SENTENCES, corpus.sentences)))
        tokens, sentences, listed = block.tokens, block.sentence_numbers(), block.tokens < size
        pairs = [(tokens[:0], tokens[:0])]
        for distance in distances:
            together = sentences[distance:] == sentences[:-distance]
            together &= listed[distance:] & listed[:-distance]
            pairs.append((tokens[:-distance][together], tokens[distance:][together]))
        rows, columns = map(np.concatenate, zip(*pairs, strict=True))
        total += csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape=total.shape)
    return total
