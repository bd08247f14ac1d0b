"""Words of one language that are spelt alike: mostly forms of one word, and its compounds."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from mlm_clwe.anchors.settings import AnchorSettings
from mlm_clwe.anchors.spelling import tf_idf
from mlm_clwe.tensors import Sparse, strongest
from mlm_clwe.text.ngrams import listed_unit_counts, ngram_counts

_NGRAMS, _SHORTEST_PREFIX = (4, 5), 3
_BLOCK = 20_000


def _fragments(words: Sequence[str]) -> Sparse:
    """Unit TF-IDF vectors over each word itself, its n-grams and its prefixes."""
    # Numbers that look alike are not related.
    words = ["" if any(map(str.isdigit, word)) else word for word in words]
    prefixes = [[w[:end] for end in range(_SHORTEST_PREFIX, len(w) + 1)] for w in words]
    parts = [
        sparse.eye_array(len(words), dtype=np.float32),
        ngram_counts(words, _NGRAMS),
        listed_unit_counts(prefixes),
    ]
    return tf_idf(sparse.hstack(parts, format="csr"))


def find_relatives(words: Sequence[str], size: int, settings: AnchorSettings) -> Sparse:
    """For each of `words`, the cosines of its closest relatives among the first `size`."""
    fragments = _fragments(words)
    spread = np.bincount(fragments.indices)
    fragments = fragments[:, np.flatnonzero((spread > 1) & (spread < settings.affix_words))]
    holders = fragments[:size].T.tocsr()
    found = []
    for start in range(0, len(words), _BLOCK):
        block = (fragments[start : start + _BLOCK] @ holders).tocoo()
        close = (block.data > settings.relative_similarity) & (block.row + start != block.col)
        entries = block.row[close] + start, block.col[close], block.data[close]
        best = strongest(*entries, settings.most_relatives)
        found.append([part[best] for part in entries])
    rows, columns, cosines = map(np.concatenate, zip(*found, strict=True))
    return Sparse((cosines, (rows, columns)), shape=(len(words), size))
