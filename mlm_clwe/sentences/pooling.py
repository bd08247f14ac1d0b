"""A text's vector as a weighted mean of its words' vectors."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from mlm_clwe.embeddings import unit_rows
from mlm_clwe.evaluation.spaces import Space

# Above SIF's usual 0.001, because in a small corpus the frequent words carry the topic.
SMOOTHING = 0.02
UNSEEN_WEIGHT = 0.5  # a vector guessed from spelling is often wrong
_CENTRE_WORDS = 50_000


def word_weights(rows: np.ndarray, vocabulary: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's probability by Zipf's law, and its weight in SIF (Arora et al., 2017).

    Ranks stand in for counts, which a vector file does not hold.
    """
    probabilities = 1 / ((rows + 1) * np.log(vocabulary + 1))
    trust = np.where(rows < vocabulary, 1, UNSEEN_WEIGHT)
    return probabilities, trust * SMOOTHING / (SMOOTHING + probabilities)


def pool_words(space: Space, texts: Sequence[Sequence[str]]) -> np.ndarray:
    """Unit vectors for tokenised texts; zero for a text in which no word has a vector.

    The language's expected text vector is taken away, so a text's vector shows what it is about
    and not which language it is in. No text's vector depends on the other texts.
    """
    known = space.embeddings
    frequent = unit_rows(known.matrix[:_CENTRE_WORDS])
    shares = np.multiply(*word_weights(np.arange(len(frequent)), len(known)))
    centre = (shares / shares.sum()).astype(np.float32) @ frequent

    columns: dict[str, int] = {}
    ids = [columns.setdefault(word, len(columns)) for text in texts for word in text]
    vectors = np.zeros((len(columns), known.dimensions), dtype=np.float32)
    for word, column in columns.items():
        vectors[column] = space.vector(word)
    vectors = unit_rows(vectors) - centre * vectors.any(axis=1, keepdims=True)
    rows = np.array([known.index.get(word, len(known)) for word in columns])
    weights = word_weights(rows, len(known))[1].astype(np.float32)
    starts = np.cumsum([0, *map(len, texts)])
    bags = csr_array((weights[ids], ids, starts), shape=(len(texts), len(columns)))
    return unit_rows(bags @ vectors)
