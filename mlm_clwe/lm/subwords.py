"""Split words into units that all languages share."""

import io
from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np
from scipy.sparse import csr_array

from mlm_clwe.lm.settings import ModelSettings
from mlm_clwe.text.ngrams import listed_unit_counts, ngram_counts


def subword_means(words: Sequence[str], counts: np.ndarray, settings: ModelSettings) -> csr_array:
    """A [words, subwords] matrix whose rows average a word's subwords; empty if it has none."""
    if settings.subwords == "ngrams":
        return _means(
            ngram_counts(words, range(settings.min_ngram, settings.max_ngram + 1)),
            min_uses=2,
            limit=settings.max_subwords,
        )
    if settings.subwords == "pieces":
        return _means(
            listed_unit_counts(_pieces(words, counts, settings)),
            min_uses=1,
            limit=settings.max_subwords,
        )
    return csr_array((len(words), 0), dtype=np.float32)


def _pieces(words: Sequence[str], counts: np.ndarray, settings: ModelSettings) -> list[list[str]]:
    import sentencepiece

    frequency: Counter[str] = Counter()
    for word, count in zip(words, counts.tolist(), strict=True):
        frequency[word] += max(count, 1)
    alphabet = set(chain.from_iterable(frequency))
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(f"{word}\t{count}" for word, count in frequency.items()),
        input_format="tsv",
        model_writer=model,
        # It insists on room for each character, the word mark and three symbols of its own.
        vocab_size=max(settings.max_subwords, len(alphabet) + 4),
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",
        num_threads=1,
        minloglevel=2,
    )
    splitter = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    return splitter.encode(list(words), out_type=str)


def _means(matrix: csr_array, min_uses: int, limit: int) -> csr_array:
    """Keep the `limit` most used units. Those under `min_uses` would link no two words."""
    uses = np.bincount(matrix.indices, minlength=matrix.shape[1])
    kept = np.argsort(-uses, kind="stable")[:limit]
    matrix = matrix[:, kept[uses[kept] >= min_uses]]
    sizes = np.diff(matrix.indptr)
    matrix.data /= np.repeat(sizes, sizes)
    return matrix
