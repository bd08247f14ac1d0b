"""What one language's own text says about each of its words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse
from sklearn.preprocessing import normalize
from torch import Tensor

from mlm_clwe.anchors.relatives import find_relatives
from mlm_clwe.anchors.settings import AnchorSettings
from mlm_clwe.corpus.cooccurrence import count_following
from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.mapping.normalise import centred
from mlm_clwe.tensors import Sparse, principal_axes, strongest, times


@dataclass(frozen=True, eq=False)
class Profiles:
    """The most frequent words of a language, each described by its contexts."""

    words: Sequence[str]
    log_frequencies: Tensor
    relatives: Sparse  # words x words
    blocks: dict[str, Sparse]  # words x context words, one for each kind of context
    vectors: Tensor  # the blocks, reduced to unit vectors
    states: Tensor | None = None  # a trained LSTM's usual states before each word

    @property
    def contexts(self) -> int:
        return self.blocks["window"].shape[1]


def count_contexts(corpus: Corpus, settings: AnchorSettings) -> Iterator[tuple[str, Sparse, float]]:
    """Word-by-word counts with their name and weight: four single positions and two windows."""
    sample, size = corpus.sample(settings.max_tokens), len(corpus.words)
    for distance, weight in ((1, settings.adjacent_weight), (2, settings.second_weight)):
        counts = count_following(sample, [distance], size)
        yield f"right{distance}", counts, weight
        yield f"left{distance}", counts.T.tocsr(), weight
    for name, width, weight in (
        ("near", settings.near, settings.near_weight),
        ("window", settings.window, settings.window_weight),
    ):
        counts = count_following(sample, range(1, width + 1), size)
        yield name, counts + counts.T, weight


def _association(counts: Sparse, settings: AnchorSettings) -> Sparse:
    """Positive pointwise mutual information, damped for rare events. Overwrites `counts`."""
    by_row, by_column = counts.sum(axis=1), counts.sum(axis=0)
    expected = np.repeat(by_row / max(by_row.sum(), 1), np.diff(counts.indptr))
    expected *= by_column[counts.indices]
    counts.data = np.log((counts.data + settings.damping) / (expected + settings.damping))
    counts.data[counts.data < settings.min_association] = 0
    counts.eliminate_zeros()
    return counts


def _sharing(
    relatives: Sparse, counts: np.ndarray, contexts: int, settings: AnchorSettings
) -> tuple[Sparse, Sparse]:
    """Matrices that pool the rows and the columns of a table of counts over relatives."""
    listed, size = relatives.shape
    entries = relatives.tocoo()
    word, relative, cosine = entries.row, entries.col, entries.data
    # A frequent word must not drown a rare relative, so it gives at most that one's own count.
    given = (
        settings.row_share
        * cosine
        * np.minimum(1, counts[relative] / counts[word]).astype(np.float32)
    )
    rows = Sparse((given, (relative, word)), shape=(size, listed))

    upward = np.flatnonzero(relative < np.minimum(word, contexts))
    upward = upward[strongest(word[upward], relative[upward], cosine[upward], 1)]
    columns = Sparse(
        (settings.column_share * cosine[upward], (word[upward], relative[upward])),
        shape=(listed, contexts),
    )
    return (
        rows + sparse.eye_array(size, listed, dtype=np.float32),
        columns + sparse.eye_array(listed, contexts, dtype=np.float32),
    )


def build_profiles(
    corpus: Corpus, size: int, contexts: int, settings: AnchorSettings, device: torch.device
) -> Profiles:
    """Describe the `size` most frequent words by the `contexts` most frequent ones."""
    size = min(size, corpus.size)
    contexts = min(contexts, size)
    relatives = Sparse((len(corpus.words), size), dtype=np.float32)
    if settings.relatives:
        relatives = find_relatives(corpus.words, size, settings)
    rows, columns = _sharing(relatives, corpus.counts, contexts, settings)
    blocks = {
        name: _association(rows @ (counts @ columns), settings) * weight**0.5
        for name, counts, weight in count_contexts(corpus, settings)
    }
    joined = normalize(sparse.hstack(list(blocks.values()), format="csr"), copy=False)
    axes, values = principal_axes(joined[:contexts], settings.profile_dimensions, device)
    vectors = centred(times(joined, axes * values.rsqrt()))
    frequencies = torch.tensor(corpus.counts[:size] / len(corpus.tokens), dtype=torch.float32)
    return Profiles(
        words=corpus.words[:size],
        log_frequencies=frequencies.clamp(min=1 / len(corpus.tokens)).log().to(device),
        relatives=relatives[:size],
        blocks=blocks,
        vectors=vectors,
    )
