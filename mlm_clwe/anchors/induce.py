"""Induce word pairs from monolingual counts and spelling."""

from collections.abc import Sequence

import numpy as np
import torch
from tqdm import tqdm

from mlm_clwe.anchors.anchors import Anchors
from mlm_clwe.anchors.links import Links
from mlm_clwe.anchors.matching import NO_PAIRS, Matcher
from mlm_clwe.anchors.profiles import Profiles, build_profiles
from mlm_clwe.anchors.settings import AnchorSettings
from mlm_clwe.anchors.start import identical_strings, similar_shapes
from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.corpus.known_pairs import Pairs
from mlm_clwe.tensors import analysis_device


def search(matcher: Matcher) -> Links:
    """Match ever more words, since the frequent ones are the first to be matched rightly."""
    hub, other, settings = matcher.hub, matcher.other, matcher.settings
    links = matcher.known.union(identical_strings(hub, other, settings))
    links = links.union(similar_shapes(hub, other, settings))
    first, last = min(settings.first_words, hub.contexts), hub.contexts
    growing = np.geomspace(first, last, settings.rounds).round().astype(int).tolist()
    schedule = [first] * settings.first_rounds + growing + [last] * settings.last_rounds
    for words in tqdm(schedule, "Anchors", unit="round", leave=False, disable=None):
        links = matcher.improve(links, words)
    return links


def induce_anchors(
    corpora: Sequence[Corpus],
    settings: AnchorSettings | None = None,
    known: Pairs | None = None,
    device: str | torch.device = "auto",
    rejected: Pairs | None = None,
) -> Anchors:
    """Pair the frequent words of each language with those of the first, the hub.

    `known` and `rejected` hold the user's own (hub id, own id) pairs, by language.
    """
    settings, known, rejected = settings or AnchorSettings(), known or {}, rejected or {}

    def profiles(corpus: Corpus, contexts: int, needed: Sequence[np.ndarray]) -> Profiles:
        size = max([contexts, *(int(ids.max(initial=0)) + 1 for ids in needed)])
        return build_profiles(corpus, size, contexts, settings, analysis_device(device))

    hub = profiles(corpora[0], settings.words, [pairs[:, 0] for pairs in known.values()])
    found = {}
    for corpus in corpora[1:]:
        given = known.get(corpus.language, NO_PAIRS)
        other = profiles(corpus, int(settings.words * settings.candidates), [given[:, 1]])
        barred = rejected.get(corpus.language, NO_PAIRS)
        found[corpus.language] = search(Matcher(hub, other, settings, given, barred))
    return Anchors(
        pairs={language: links.pairs for language, links in found.items()},
        weights={language: links.weights for language, links in found.items()},
        known=known,
        rejected=rejected,
    )
