"""Induce word pairs from monolingual counts and spelling."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch
from tqdm import tqdm

from mlm_clwe.anchors.anchors import Anchors
from mlm_clwe.anchors.links import Links
from mlm_clwe.anchors.matching import NO_PAIRS, Matcher
from mlm_clwe.anchors.profiles import Distribution
from mlm_clwe.anchors.settings import AnchorSettings
from mlm_clwe.anchors.shared_space import join_pair_spaces, pair_space
from mlm_clwe.anchors.start import identical_strings, similar_shapes
from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.corpus.known_pairs import Pairs
from mlm_clwe.tensors import analysis_device


def search(matcher: Matcher) -> Links:
    """Match ever more words. Names are held until the other pairs can stand without them."""
    settings, last = matcher.settings, len(matcher.sides[0].head)
    identical = matcher.to_rows(identical_strings(*matcher.sides, settings))
    held = matcher.obeying(matcher.names.links.union(identical))
    links = held.union(similar_shapes(*matcher.sides, settings))
    first = min(settings.first_words, last)
    growing = np.geomspace(first, last, settings.rounds).round().astype(int).tolist()
    schedule = [first] * settings.first_rounds + growing + [last] * settings.last_rounds
    progress = tqdm(schedule, "Anchors", unit="round", leave=False, disable=None)
    for number, words in enumerate(progress):
        is_late = number >= settings.held_share * len(schedule)
        links = matcher.improve(links, words, is_late)
        links = links if is_late else links.union(held)
    return links


def matchers(
    corpora: Sequence[Corpus],
    words: int,
    given: Anchors,
    settings: AnchorSettings,
    device: torch.device,
) -> Iterator[Matcher]:
    """The hub with each other language. Each is counted when its turn comes."""
    hub_ids = np.concatenate([NO_PAIRS, *given.known.values()])[:, 0]
    hub = Distribution(corpora[0], words, hub_ids, settings, device)
    candidates = round(words * settings.candidates)
    for corpus in corpora[1:]:
        ids = given.known.get(corpus.language, NO_PAIRS)[:, 1]
        yield Matcher(hub, Distribution(corpus, candidates, ids, settings, device), settings, given)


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
    settings, given = settings or AnchorSettings(), Anchors({}, {}, known or {}, rejected or {})
    found, spaces = {}, []
    for matcher in matchers(corpora, settings.words, given, settings, analysis_device(device)):
        language, links = matcher.sides[1].corpus.language, search(matcher)
        spaces.append(pair_space(matcher, links))
        users = Links.certain(given.known.get(language, NO_PAIRS))
        found[language] = users.union(matcher.to_ids(links))
    joined = zip(corpora, join_pair_spaces(spaces, settings.words), strict=True)
    return replace(
        given,
        pairs={language: links.pairs for language, links in found.items()},
        weights={language: links.weights for language, links in found.items()},
        vectors={corpus.language: space.half().cpu().numpy() for corpus, space in joined},
    )
