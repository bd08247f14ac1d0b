"""The final vectors: counts, the LSTM and spelling, joined in one space."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.functional import normalize

from mlm_clwe.anchors.anchors import Anchors
from mlm_clwe.anchors.matching import CANDIDATES_PER_WORD, NO_PAIRS, Matcher
from mlm_clwe.anchors.profiles import Profiles, build_profiles, centred
from mlm_clwe.anchors.settings import AnchorSettings, RefineSettings
from mlm_clwe.anchors.shared_space import Links, context_vectors, correlate
from mlm_clwe.anchors.sparse import times
from mlm_clwe.anchors.spelling import ngram_vectors
from mlm_clwe.corpus.corpus import Corpus

MEANING_DIMENSIONS = 352
SPELLING_DIMENSIONS = 160
SHARED_DIMENSIONS = 300
CONTEXT_WEIGHT = 0.6
SPELLING_WEIGHT = 0.2
LSTM_WEIGHT = 1.0
DIRECT = 0.0


def _compress(spaces: list[Tensor], dimensions: int, sample: int) -> list[Tensor]:
    """Keep the directions in which the frequent words of all languages vary most."""
    rows = torch.cat([space[:sample] for space in spaces])
    axes = torch.linalg.eigh(rows.T @ rows).eigenvectors.flip(1)[:, :dimensions]
    return [normalize(space @ axes) for space in spaces]


def _spelling(words: Sequence[Sequence[str]], device: torch.device) -> Sequence[Tensor]:
    """A random projection of character n-grams, which keeps their cosines."""
    ngrams = ngram_vectors([word for language in words for word in language])
    generator = torch.Generator().manual_seed(0)
    projection = torch.randn(ngrams.shape[1], SPELLING_DIMENSIONS, generator=generator)
    return normalize(times(ngrams, projection.to(device))).split([len(part) for part in words])


def join(profiles, links, spellings, spelling, trained):
    shared = correlate([own.vectors for own in profiles], links, SHARED_DIMENSIONS)
    meanings = [
        torch.cat([vectors, context_vectors(own, vectors, len(vectors)) * CONTEXT_WEIGHT**0.5], 1)
        for own, vectors in zip(profiles, shared, strict=True)
    ]
    if trained and DIRECT:
        meanings = [torch.cat([m, centred(t) * DIRECT**0.5], 1) for m, t in zip(meanings, trained)]
    meanings = _compress(meanings, MEANING_DIMENSIONS, profiles[0].contexts)
    if not spelling:
        return meanings
    return [
        normalize(torch.cat([meaning, spelt * SPELLING_WEIGHT**0.5], dim=1))
        for meaning, spelt in zip(meanings, _spelling(spellings, shared[0].device), strict=True)
    ]


def fuse(
    corpora: Sequence[Corpus],
    anchors: Anchors,
    trained: Sequence[Tensor] | None,
    counting: AnchorSettings,
    settings: RefineSettings,
    device: torch.device,
) -> list[Tensor]:
    """Unit vectors for each language's vocabulary, from its profiles and `trained` vectors."""
    profiles: list[Profiles] = []
    for number, corpus in enumerate(corpora):
        contexts = int(settings.words * CANDIDATES_PER_WORD) if number else settings.words
        own = build_profiles(corpus, corpus.size, contexts, counting, device)
        if trained is not None:
            learnt = centred(trained[number].to(device)) * LSTM_WEIGHT**0.5
            own = replace(own, vectors=torch.cat([own.vectors, learnt], dim=1))
        profiles.append(own)

    links, spellings = [], []
    for corpus, other in zip(corpora[1:], profiles[1:], strict=True):
        given = (part.get(corpus.language, NO_PAIRS) for part in (anchors.known, anchors.rejected))
        matcher = Matcher(profiles[0], other, counting.spelling, *given)
        found = Links(anchors.pairs[corpus.language], anchors.weights[corpus.language])
        for _ in range(2):
            matcher.read_letters(found)
        for _ in range(settings.rounds):
            found = matcher.improve(found, settings.words)
        links.append(found)
        spellings.append(matcher.transliterated())
    return join(profiles, links, [matcher.skeletons[0], *spellings], counting.spelling, trained)
