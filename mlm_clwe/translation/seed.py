"""What translation starts from: the run's lexicon, and words that are spelt alike."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from anyascii import anyascii
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from mlm_clwe.corpus.corpus import Corpus, Vocabulary
from mlm_clwe.retrieval.threads import blas_threads
from mlm_clwe.run.run import Run
from mlm_clwe.tensors import Sparse
from mlm_clwe.translation.phrases import single
from mlm_clwe.translation.settings import TranslationSettings
from mlm_clwe.translation.table import PhraseTable, word_table

_SHORTEST_COGNATE = 4  # shorter words must be spelt the same
_TWIN_CHANCE, _FREQUENCY_GAP = 0.8, 0.3
_BLOCK = 1000
_LEAST_CHANCE = 1e-3
_FUNCTION_WORDS, _DELETION_CHANCE = 20, 0.05
_RATIO_ERROR = 1.15


def lexicon_chances(
    run: Run, words: Sequence[str], source: str, target: Vocabulary, candidates: int
) -> Sparse:
    """[words, target words]: the confidence of each word's best translations."""
    rows = {word: row for row, word in enumerate(words)}
    columns = {word: column for column, word in enumerate(target.words)}
    found = {
        (rows[each.source], columns[each.target]): each.confidence
        for each in run.lexicon(source, target.language, words, candidates)
        if each.source in rows and each.target in columns
    }
    places = tuple(np.array(list(found), np.int64).reshape(-1, 2).T)
    return Sparse((np.array(list(found.values())), places), shape=(len(rows), len(columns)))


def cognate_chances(source: Vocabulary, target: Vocabulary, least: float) -> Sparse:
    """For pairs with a word too rare for a vector of its own: by spelling and by frequency."""
    spelt = [[anyascii(word).lower() or word for word in each.words] for each in (source, target)]
    blocks = (spelt[0][at : at + _BLOCK] for at in range(0, len(spelt[0]), _BLOCK))
    compare = partial(cdist, scorer=Indel.normalized_similarity, workers=blas_threads())
    alike = sparse.vstack(
        [Sparse(compare(block, spelt[1], score_cutoff=least)) for block in blocks]
    ).tocoo()
    rows, columns = alike.coords
    lengths = [np.array(list(map(len, each))) for each in spelt]
    is_long = np.minimum(lengths[0][rows], lengths[1][columns]) >= _SHORTEST_COGNATE
    kept = ((rows >= source.size) | (columns >= target.size)) & (is_long | (alike.data == 1))
    gaps = abs(np.log((source.counts[rows] + 2) / (target.counts[columns] + 2)))
    likeness = (alike.data - least + 0.05) / (1.05 - least)
    chances = likeness**2 * np.sqrt(_TWIN_CHANCE * np.exp(-_FREQUENCY_GAP * gaps))
    return Sparse((chances[kept], (rows[kept], columns[kept])), shape=alike.shape)


def seed_chances(run: Run, pair: Sequence[Vocabulary], settings: TranslationSettings) -> Sparse:
    """[words, other words], each with one more for the words that are not listed."""
    forth, back = (
        lexicon_chances(run, own.words, own.language, other, settings.candidates)
        for own, other in (pair, pair[::-1])
    )
    seed = ((forth + back.T) / 2).maximum(cognate_chances(pair[0], pair[1], settings.cognate_from))
    seed = Sparse(seed * (seed > _LEAST_CHANCE))
    seed.resize(seed.shape[0] + 1, seed.shape[1] + 1)
    return seed


def seed_table(seed: Sparse, source: Vocabulary, target: Vocabulary, first: int = 0) -> PhraseTable:
    """Word for word. The source's words have the ids from `first` up."""
    entries = seed.tocoo()
    rows, columns, chances = (each[entries.data > 0] for each in (*entries.coords, entries.data))
    # Two words translate each other at most as often as the rarer is used.
    source_uses, target_uses = source.counts[rows].clip(min=1), target.counts[columns].clip(min=1)
    uses = chances * np.minimum(source_uses, target_uses)
    forward = uses / np.bincount(rows, uses)[rows]
    return word_table(first + rows, single(columns), forward, uses / target_uses)


def deletions(source: Vocabulary) -> PhraseTable:
    """The commonest words may translate as nothing, so the other direction learns to add them."""
    words = np.arange(min(_FUNCTION_WORDS, len(source.words)))
    chances = _DELETION_CHANCE * source.counts[words].clip(min=1) / source.counts.max()
    return word_table(words, single(np.full(len(words), -1)), chances, chances)


def length_ratio(seed: Sparse, source: Corpus, target: Corpus) -> float:
    """How many target words a source word takes.

    The lengths of the lines tell best, unless one text has, say, paragraphs and the other
    sentences. So they are held close to a rougher measure: the wordier language dilutes the words
    that translate each other. Those are counted by families, as one may have several forms.
    """
    known = seed[: source.size, : target.size]
    ours = np.r_[: source.size, known.argmax(axis=0)]
    theirs = source.size + np.r_[known.argmax(axis=1), : target.size]
    is_link = known[ours, theirs - source.size] > 0
    graph = Sparse((is_link[is_link], (ours[is_link], theirs[is_link])), (sum(known.shape),) * 2)
    count, families = connected_components(graph, directed=False)
    shares = np.stack(
        [
            np.bincount(own, text.counts[: text.size], count) / len(text.tokens)
            for text, own in zip((source, target), np.split(families, [source.size]), strict=True)
        ]
    )
    shares = shares[:, shares.all(axis=0)]
    by_lines = len(target.tokens) / target.sentences / (len(source.tokens) / source.sentences)
    if not shares.size:
        return by_lines
    weights = np.sqrt(shares.min(axis=0))
    by_words = np.quantile(shares[0] / shares[1], 0.5, weights=weights, method="inverted_cdf")
    return float(np.clip(by_lines, by_words / _RATIO_ERROR, by_words * _RATIO_ERROR))
