"""Induce word pairs from monolingual counts and spelling."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import torch
from tqdm import tqdm

from mlm_clwe.anchors.anchors import NO_PAIRS, Anchors
from mlm_clwe.anchors.links import Links
from mlm_clwe.anchors.settings import AnchorSettings
from mlm_clwe.anchors.shared_space import join_pair_spaces, pair_space
from mlm_clwe.anchors.start import identical_strings, similar_shapes
from mlm_clwe.anchors.views import Views, pair_views
from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.corpus.known_pairs import Pairs
from mlm_clwe.tensors import analysis_device


def _schedule(last: int, settings: AnchorSettings) -> list[int]:
    """The hub's words in each round."""
    first = min(settings.first_words, last)
    narrow = min(settings.narrow_words, first)
    sizes = np.r_[
        np.geomspace(narrow, first, settings.narrow_rounds, endpoint=False),
        [first] * settings.first_rounds,
        np.geomspace(first, last, settings.rounds),
        [last] * settings.last_rounds,
    ]
    return sizes.round().astype(int).tolist()


def search(views: Views) -> Links:
    """Match ever more words. Names are held until the other pairs can stand without them."""
    settings, last = views.settings, len(views.words.sides[0].head)
    share = max(side.corpus.parallel_share for side in views.words.sides)
    if len(views.words.aligned.pairs) and share >= settings.aligned_share:
        links = [matcher.obeying(Links.certain(NO_PAIRS)) for matcher in views.matchers]
        for _ in range(settings.aligned_rounds):
            links = views.improve(links, last)
        return links[0]
    held, links = [], []
    for matcher in views.matchers:
        identical = matcher.to_rows(identical_strings(*matcher.sides, settings))
        held.append(matcher.obeying(matcher.names.links.union(identical)))
        links.append(held[-1].union(similar_shapes(*matcher.sides, settings)))
    schedule = _schedule(last, settings)
    progress = tqdm(schedule, "Anchors", unit="round", leave=False, disable=None)
    for number, words in enumerate(progress):
        is_late = number >= settings.held_share * len(schedule)
        links = views.improve(links, words, is_late)
        links = links if is_late else list(map(Links.union, links, held))
    return links[0]


def induce_anchors(
    corpora: Sequence[Corpus],
    settings: AnchorSettings | None = None,
    known: Pairs | None = None,
    device: str | torch.device = "auto",
    rejected: Pairs | None = None,
    aligned: Mapping[str, Links] | None = None,
) -> Anchors:
    """Pair the frequent words of each language with those of the first, the hub.

    `known` and `rejected` hold the user's own (hub id, own id) pairs, by language, and
    `aligned` those of translated lines.
    """
    settings, given = settings or AnchorSettings(), Anchors({}, {}, known or {}, rejected or {})
    given = given.with_aligned(aligned or {})
    found, spaces = {}, []
    for views in pair_views(corpora, settings.words, given, settings, analysis_device(device)):
        language, links = views.words.sides[1].corpus.language, search(views)
        spaces.append(pair_space(views.words, links))
        users = Links.certain(given.known.get(language, NO_PAIRS))
        found[language] = users.union(views.words.to_ids(links))
        del views  # before the next language is counted
    joined = zip(corpora, join_pair_spaces(spaces, settings.words), strict=True)
    return replace(
        given,
        pairs={language: links.pairs for language, links in found.items()},
        weights={language: links.weights for language, links in found.items()},
        vectors={corpus.language: space.half().cpu().numpy() for corpus, space in joined},
    )
