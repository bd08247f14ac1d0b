"""The final vectors: counts, the LSTM, spelling and other traits, joined in one space."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.functional import normalize

from mlm_clwe.anchors.anchors import Anchors
from mlm_clwe.anchors.comparison import cca_maps
from mlm_clwe.anchors.links import Links
from mlm_clwe.anchors.settings import AnchorSettings
from mlm_clwe.anchors.shared_space import join_pair_spaces, pair_space
from mlm_clwe.anchors.start import identical_strings
from mlm_clwe.anchors.views import Views, pair_views
from mlm_clwe.corpus.corpus import Corpus, inflection
from mlm_clwe.embeddings import Embeddings
from mlm_clwe.refine.features import LMFeatures
from mlm_clwe.refine.settings import RefineSettings
from mlm_clwe.refine.traits import Traits, spelling_vectors
from mlm_clwe.tensors import analysis_device, principal_axes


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
    if min(len(corpus.tokens) for corpus in corpora) < settings.states_from:
        # Each word was met in too few states, and CCA fits those to any pairs.
        settings = replace(settings, rounds=0, states_weight=0.0)
    device = analysis_device(device)
    features = [LMFeatures(*(part.to(device) for part in each)) for each in features]
    spaces, links, traits, identical = _counted(
        corpora, anchors, features, settings, counting, device
    )
    # These are generators, so that only one language at a time has its widest rows in memory.
    meanings = _with_lm(spaces, features, links, settings, counting) if features else spaces
    parts = (
        [(own.with_family(meaning, forms, settings), 1.0), *own.parts(forms, settings)]
        for meaning, own, forms in zip(meanings, traits, inflection(corpora), strict=True)
    )
    if counting.spelling:
        spellings = spelling_vectors(traits, identical, settings)
        parts = ([*own, (spelt, 1.0)] for own, spelt in zip(parts, spellings, strict=True))
    return [
        corpus.embeddings(normalize(_weighted(*own_parts)).cpu().numpy())
        for corpus, own_parts in zip(corpora, parts, strict=True)
    ]


def _counted(
    corpora: Sequence[Corpus],
    anchors: Anchors,
    features: Sequence[LMFeatures],
    settings: RefineSettings,
    counting: AnchorSettings,
    device: torch.device,
) -> tuple[list[Tensor], list[Links], list[Traits], list[Links]]:
    """All that needs the counts: one space, the word pairs, the traits and the shared strings."""
    links, spaces, traits, identical = [], [], [], []
    pairs = pair_views(corpora, settings.words, anchors, counting, device)
    for number in range(1, len(corpora)):
        views, language = next(pairs), corpora[number].language
        hub, other = views.sides
        found = views.words.to_rows(Links(anchors.pairs[language], anchors.weights[language]))
        if features:
            found = _match_again(views, found, [features[0], features[number]], settings)
        links.append(views.words.to_ids(found))
        spaces.append(pair_space(views.words, found))
        traits.append(Traits.of(other, views.words.frequency_shift(found)))
        identical.append(identical_strings(hub.words, other.words, counting))
        del views, other  # before the next language is counted
    return join_pair_spaces(spaces, settings.words), links, [Traits.of(hub), *traits], identical


def _weighted(*parts: tuple[Tensor, float]) -> Tensor:
    """Join unit vectors so that a dot product is the weighted sum of the parts' cosines."""
    return torch.cat([vectors * weight**0.5 for vectors, weight in parts], dim=1)


def _lm_rows(features: LMFeatures, mapping: Tensor, weights: tuple[float, float]) -> Tensor:
    """The LSTM's vectors, which share a space already, beside its states under CCA."""
    vectors, states = features
    return _weighted((vectors, weights[0]), (normalize(states @ mapping), weights[1]))


def _match_again(
    views: Views, links: Links, features: Sequence[LMFeatures], settings: RefineSettings
) -> Links:
    """The search goes on, with the LSTM as further evidence."""
    weights = settings.matched_lstm_weight, settings.matched_states_weight
    found, states = views.in_each(links), [each.states for each in features]
    for _ in range(settings.rounds):
        maps = cca_maps(states, [views.words.to_ids(found[0])], views.settings.ridge)
        rows = [_lm_rows(*own, weights) for own in zip(features, maps, strict=True)]
        found = views.improve(found, len(views.words.sides[0].head), more=rows)
    return found[0]


def _with_lm(
    meanings: Sequence[Tensor],
    features: Sequence[LMFeatures],
    links: Sequence[Links],
    settings: RefineSettings,
    counting: AnchorSettings,
) -> Iterator[Tensor]:
    weights = settings.lstm_weight, settings.states_weight
    maps = cca_maps([each.states for each in features], links, counting.ridge)

    def joined(count: int | None) -> Iterator[Tensor]:
        for meaning, own, mapping in zip(meanings, features, maps, strict=True):
            first = LMFeatures(*(part[:count] for part in own))
            yield torch.cat([meaning[:count], _lm_rows(first, mapping, weights)], dim=1)

    axes, _ = principal_axes(torch.cat([*joined(settings.words)]), counting.vector_dimensions)
    return (normalize(rows @ axes) for rows in joined(None))
