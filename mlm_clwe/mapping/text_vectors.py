"""Monolingual vectors from raw text, for the mapping methods to align."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from tqdm import tqdm

from mlm_clwe.corpus.cooccurrence import count_following
from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.embeddings import Embeddings
from mlm_clwe.mapping.settings import VectorSettings

_SWITCH_RATE = 0.5
_BUCKETS_PER_WORD, _MOST_BUCKETS = 20, 2_000_000
# fastText's own defaults, which suit small corpora better than gensim's.
_RATE, _SUBSAMPLING = 0.05, 1e-4

Translations = Mapping[int, Sequence[str]]  # a word's id -> the words that may stand in for it


class _Sentences:
    """Sentences of several corpora, evenly mixed; gensim reads them once for each epoch."""

    def __init__(
        self, corpora: Sequence[Corpus], swaps: Sequence[Translations], seed: int, bar: tqdm
    ) -> None:
        self.corpora, self.swaps, self.bar = corpora, swaps, bar
        self.random = np.random.default_rng(seed)

    def __iter__(self) -> Iterator[list[str]]:
        readers = [self._read(*each) for each in zip(self.corpora, self.swaps, strict=True)]
        turns = np.repeat(range(len(readers)), [corpus.sentences for corpus in self.corpora])
        for turn in self.random.permutation(turns):
            yield next(readers[turn])
        self.bar.update()

    def _read(self, corpus: Corpus, swaps: Translations) -> Iterator[list[str]]:
        words, tokens = list(corpus.vocabulary), np.asarray(corpus.tokens)
        for start, end in itertools.pairwise(corpus.offsets):
            yield [
                swaps[token][int(self.random.integers(len(swaps[token])))]
                if token in swaps and self.random.random() < _SWITCH_RATE
                else words[token]
                for token in tokens[start:end].tolist()
                if token < corpus.size
            ]


def _train(
    corpora: Sequence[Corpus], swaps: Sequence[Translations], settings: VectorSettings, seed: int
) -> list[Embeddings]:
    """One model for all of `corpora`; a string that they share has one vector."""
    from gensim.models import FastText, Word2Vec  # slow to import, and not needed for counts

    counts: Counter[str] = Counter()
    for corpus in corpora:
        counts.update(dict(zip(corpus.vocabulary, corpus.counts.tolist(), strict=False)))
    options = {
        "vector_size": settings.dimensions,
        "window": settings.window,
        "sg": int(settings.model != "cbow"),
        "alpha": _RATE,
        "sample": _SUBSAMPLING,
        "min_count": 1,
        "workers": settings.workers,
        "seed": seed,
    }
    buckets = min(_MOST_BUCKETS, _BUCKETS_PER_WORD * len(counts))
    has_subwords = settings.model == "fasttext"
    model = FastText(bucket=buckets, **options) if has_subwords else Word2Vec(**options)
    model.build_vocab_from_freq(counts)
    label = f"Vectors for {', '.join(corpus.language for corpus in corpora)}"
    with tqdm(desc=label, total=settings.epochs, unit="epoch", leave=False, disable=None) as bar:
        sentences = _Sentences(corpora, swaps, seed, bar)
        model.train(sentences, total_words=counts.total(), epochs=settings.epochs)
    return [corpus.embeddings(model.wv[corpus.vocabulary]) for corpus in corpora]


def _root_counts(corpus: Corpus, contexts: int, window: int) -> Embeddings:
    """The square root of how often each word has each frequent word within the window."""
    following = count_following(corpus, range(1, window + 1), corpus.size)
    counts = (following[:, :contexts] + following[:contexts].T).toarray()
    return corpus.embeddings(np.sqrt(counts, out=counts))


def _translations(
    corpora: Sequence[Corpus], dictionaries: Mapping[str, np.ndarray]
) -> list[dict[int, list[str]]]:
    swaps: list[dict[int, list[str]]] = [{} for _ in corpora]
    for corpus, own_swaps in zip(corpora, swaps, strict=True):
        for hub_id, own_id in dictionaries.get(corpus.language, ()):
            swaps[0].setdefault(int(hub_id), []).append(corpus.words[own_id])
            own_swaps.setdefault(int(own_id), []).append(corpora[0].words[hub_id])
    return swaps


def vectors_from_text(
    corpora: Sequence[Corpus],
    settings: VectorSettings,
    dictionaries: Mapping[str, np.ndarray],
    seed: int,
) -> list[Embeddings]:
    """Vectors for each vocabulary. `dictionaries` holds (hub id, own id) pairs to switch by."""
    if settings.model == "counts":
        contexts = min(settings.dimensions, *(corpus.size for corpus in corpora))
        return [_root_counts(corpus, contexts, settings.window) for corpus in corpora]
    if settings.corpus == "separate":
        # With one seed, words of equal rank would start from equal vectors in all languages.
        seeds = np.random.SeedSequence(seed).generate_state(len(corpora)).tolist()
        return [_train([c], [{}], settings, own)[0] for c, own in zip(corpora, seeds, strict=True)]
    switched = dictionaries if settings.corpus == "code-switched" else {}
    return _train(corpora, _translations(corpora, switched), settings, seed)
