"""The final vectors: counts, the LSTM, spelling and frequency, joined in one space."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.functional import normalize

from mlm_clwe.anchors.anchors import Anchors
from mlm_clwe.anchors.links import Links
from mlm_clwe.anchors.matching import NO_PAIRS, Matcher
from mlm_clwe.anchors.profiles import Profiles, build_profiles
from mlm_clwe.anchors.settings import AnchorSettings
from mlm_clwe.anchors.shared_space import context_vectors, correlate
from mlm_clwe.anchors.spelling import ngram_vectors
from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.embeddings import Embeddings
from mlm_clwe.refine.features import LMFeatures
from mlm_clwe.refine.settings import RefineSettings
from mlm_clwe.tensors import analysis_device, principal_axes, times


def fuse(
    corpora: Sequence[Corpus],
    anchors: Anchors,
    features: Sequence[LMFeatures] = (),
    settings: RefineSettings | None = None,
    counting: AnchorSettings | None = None,
    device: str | torch.device = "auto",
) -> list[Embeddings]:
    """Unit vectors for each vocabulary. `features` has an entry for each corpus, or none.

    The word pairs only fit linear maps: no word's vector is copied from its partner's.
    """
    settings, counting = settings or RefineSettings(), counting or AnchorSettings()
    device = analysis_device(device)
    features = [LMFeatures(*(part.to(device) for part in each)) for each in features]
    profiles = []
    for number, corpus in enumerate(corpora):
        contexts = int(settings.words * counting.candidates) if number else settings.words
        own = build_profiles(corpus, corpus.size, contexts, counting, device)
        profiles.append(_with_features(own, features[number], settings) if features else own)

    links, words = [], []
    for corpus, other in zip(corpora[1:], profiles[1:], strict=True):
        given = (part.get(corpus.language, NO_PAIRS) for part in (anchors.known, anchors.rejected))
        matcher = Matcher(profiles[0], other, counting, *given)
        found = Links(anchors.pairs[corpus.language], anchors.weights[corpus.language])
        for _ in range(settings.letter_rounds):
            matcher.read_letters(found)
        for _ in range(settings.rounds):
            found = matcher.improve(found, settings.words)
        links.append(found)
        words.append(matcher.transliterated())

    meanings = _meanings(profiles, links, features, settings, counting)
    parts = [
        [(meaning, 1.0), (_frequencies(own, settings), settings.frequency_weight)]
        for own, meaning in zip(profiles, meanings, strict=True)
    ]
    if counting.spelling:
        spellings = _spellings([matcher.skeletons[0], *words], settings, device)
        for own_parts, spelt in zip(parts, spellings, strict=True):
            own_parts.append((spelt, settings.spelling_weight))
    return [
        corpus.embeddings(normalize(_weighted(*own_parts)).cpu().numpy())
        for corpus, own_parts in zip(corpora, parts, strict=True)
    ]


def _weighted(*parts: tuple[Tensor, float]) -> Tensor:
    """Join unit vectors so that a dot product is the weighted sum of the parts' cosines."""
    return torch.cat([vectors * weight**0.5 for vectors, weight in parts], dim=1)


def _with_features(profiles: Profiles, features: LMFeatures, settings: RefineSettings) -> Profiles:
    vectors = profiles.vectors
    if len(vectors) >= settings.mapped_lstm_from:
        vectors = _weighted((vectors, 1.0), (features.vectors, settings.mapped_lstm_weight))
    return replace(profiles, vectors=vectors, states=features.states)


def _meanings(
    profiles: Sequence[Profiles],
    links: Sequence[Links],
    features: Sequence[LMFeatures],
    settings: RefineSettings,
    counting: AnchorSettings,
) -> list[Tensor]:
    mapped = correlate([own.vectors for own in profiles], links, counting)
    states = correlate([each.states for each in features], links, counting) if features else []

    def joined(number: int, count: int) -> Tensor:
        contexts = context_vectors(profiles[number], mapped[number], len(mapped[number]), counting)
        parts = [(mapped[number], 1.0), (contexts, settings.context_weight)]
        if features:
            parts.append((features[number].vectors, settings.lstm_weight))
            parts.append((states[number], settings.states_weight))
        return _weighted(*((rows[:count], weight) for rows, weight in parts))

    # Each language is joined twice, so that only one at a time is in memory at full width.
    frequent = torch.cat([joined(number, profiles[0].contexts) for number in range(len(mapped))])
    axes, _ = principal_axes(frequent, settings.meaning_dimensions)
    return [normalize(joined(number, len(rows)) @ axes) for number, rows in enumerate(mapped)]


def _spellings(
    words: Sequence[Sequence[str]], settings: RefineSettings, device: torch.device
) -> Sequence[Tensor]:
    """A random projection of character n-grams, which keeps their cosines."""
    ngrams = ngram_vectors([word for language in words for word in language])
    generator = torch.Generator().manual_seed(0)
    projection = torch.randn(ngrams.shape[1], settings.spelling_dimensions, generator=generator)
    return normalize(times(ngrams, projection.to(device))).split([len(part) for part in words])


def _frequencies(profiles: Profiles, settings: RefineSettings) -> Tensor:
    """Points on a circle, so that the cosine of two words falls with their gap in frequency."""
    angles = profiles.log_frequencies * settings.frequency_angle
    return torch.stack([angles.cos(), angles.sin()], dim=1)
