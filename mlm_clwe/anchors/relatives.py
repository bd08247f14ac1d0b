"""Words of one language that share a stem, as far as their spelling tells."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from mlm_clwe.anchors.settings import AnchorSettings
from mlm_clwe.anchors.spelling import stem_letters, tf_idf, unaccented
from mlm_clwe.tensors import Sparse, in_threads, strongest
from mlm_clwe.text.ngrams import listed_unit_counts, ngram_counts, prefix_counts

_NGRAMS, _SHORTEST_PREFIX = (3, 4, 5), 3
_BLOCK = 5000


def _fragments(words: Sequence[str]) -> Sparse:
    """Unit TF-IDF vectors over each word itself, its n-grams and its prefixes."""
    # Numbers that look alike are not related.
    spelt = ["" if any(map(str.isdigit, word)) else word for word in stem_letters(words)]
    wholes = listed_unit_counts([(word or str(number),) for number, word in enumerate(spelt)])
    parts = [wholes, ngram_counts(spelt, _NGRAMS), prefix_counts(spelt, _SHORTEST_PREFIX)]
    return tf_idf(sparse.hstack(parts, format="csr"))


def find_relatives(words: Sequence[str], size: int, settings: AnchorSettings) -> Sparse:
    """For each of `words`, the cosines of its closest relatives among the first `size`."""
    if not settings.relatives:
        return Sparse((len(words), size), dtype=np.float32)
    fragments = _fragments(words)
    spread = np.bincount(fragments.indices)
    limit = min(
        max(settings.affix_share * len(words), settings.most_relatives), settings.affix_words
    )
    fragments = fragments[:, np.flatnonzero((spread > 1) & (spread < limit))]
    holders = fragments[:size].T.tocsr()

    def closest(start: int) -> list[np.ndarray]:
        block = (fragments[start : start + _BLOCK] @ holders).tocoo()
        close = (block.data > settings.relative_similarity) & (block.row + start != block.col)
        entries = block.row[close] + start, block.col[close], block.data[close]
        best = strongest(*entries, settings.most_relatives)
        return [part[best] for part in entries]

    found = in_threads(closest, range(0, len(words), _BLOCK))
    rows, columns, cosines = map(np.concatenate, zip(*found, strict=True))
    return Sparse((cosines, (rows, columns)), shape=(len(words), size))


def pooling(relatives: Sparse, counts: np.ndarray, share: float) -> Sparse:
    """[all words, vocabulary]: for how much one use of a word counts as a use of each other."""
    entries = relatives.tocoo()
    # A frequent word must not drown a rare relative, so it gives at most that one's own count.
    entries.data = entries.data * share * np.minimum(1, counts[entries.col] / counts[entries.row])
    return Sparse(entries + sparse.eye_array(*entries.shape), dtype=np.float32)


def markedness(
    words: Sequence[str], log_frequencies: np.ndarray, relatives: Sparse, rarity: float
) -> np.ndarray:
    """How much longer and rarer than its relatives each word is. A base form is below zero."""
    own = np.log([len(unaccented(word)) for word in words]) - rarity * log_frequencies
    relatives = relatives[: len(words)]
    totals = relatives.sum(axis=1)
    return (own * totals - relatives @ own) / (totals + 0.3)  # one faint relative proves little
