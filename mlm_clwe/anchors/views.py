"""Two searches at once: among whole words, and among the base forms of the richer language.

One English word has many Turkish forms, each seen seldom. Their base form is seen often and
matches one to one, but the analysis errs and loses what a form means. So each search takes a share
of the other's scores in every round.
"""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from mlm_clwe.anchors.anchors import NO_PAIRS, Anchors
from mlm_clwe.anchors.links import Links, soft_matches
from mlm_clwe.anchors.matching import Matcher
from mlm_clwe.anchors.profiles import Distribution
from mlm_clwe.anchors.settings import AnchorSettings
from mlm_clwe.anchors.stems import find_bases, in_base_forms
from mlm_clwe.corpus.corpus import Corpus, inflection


class Side:
    """One language's distributions. `also` holds ids to match beyond the `contexts` commonest."""

    def __init__(
        self,
        corpus: Corpus,
        contexts: int,
        also: np.ndarray,
        settings: AnchorSettings,
        device: torch.device,
    ) -> None:
        self._contexts, self._also, self._settings, self._device = contexts, also, settings, device
        self.words = Distribution(corpus, contexts, also, settings, device)

    @cached_property
    def bases(self) -> np.ndarray:
        return find_bases(self.words, self._settings)

    @cached_property
    def stems(self) -> tuple[Distribution, np.ndarray]:
        """That of the base forms, and each vocabulary word's id there."""
        settings = self._settings
        text, ids = in_base_forms(self.words.corpus.sample(settings.max_tokens), self.bases)
        contexts = round(self._contexts * settings.stem_contexts)
        also = ids[self._also]
        return Distribution(text, contexts, also, settings, self._device, only_head=True), ids


class Views:
    """The hub and one other language. Lists have an entry for the words, then any for the stems."""

    def __init__(self, hub: Side, other: Side, settings: AnchorSettings, given: Anchors) -> None:
        self.sides, self.settings, self._given = (hub, other), settings, given
        self.words = Matcher(hub.words, other.words, settings, given)

    @cached_property
    def matchers(self) -> list[Matcher]:
        corpora = [side.words.corpus for side in self.sides]
        is_rich = [forms >= self.settings.stems_from for forms in inflection(corpora)]
        if not (self.settings.stem_share and any(is_rich)):
            return [self.words]
        (ours, our_ids), (theirs, their_ids) = (
            side.stems if rich else (side.words, np.arange(corpus.size))
            for side, rich, corpus in zip(self.sides, is_rich, corpora, strict=True)
        )
        self._stem_ids, language = (our_ids, their_ids), corpora[1].language
        known = self._stem_pairs(self._given.known.get(language, NO_PAIRS))
        aligned = {language: self._between_stems(self._given.aligned_links(language))}
        given = Anchors({}, {}, known={language: known}).with_aligned(aligned)
        return [self.words, Matcher(ours, theirs, self.settings, given)]

    def _stem_pairs(self, pairs: np.ndarray) -> np.ndarray:
        return np.stack([ids[own] for ids, own in zip(self._stem_ids, pairs.T, strict=True)], 1)

    def _between_stems(self, ids: Links) -> Links:
        return Links(self._stem_pairs(ids.pairs), ids.weights).merged()

    def in_each(self, links: Links) -> list[Links]:
        """Pairs in the words' rows, and the same as pairs of base forms."""
        found, ids = [links], self.words.to_ids(links)
        for stems in self.matchers[1:]:
            found.append(stems.to_rows(self._between_stems(ids)))
        return found

    def improve(
        self, links: Sequence[Links], words: int, is_late: bool = True, more: Sequence[Tensor] = ()
    ) -> list[Links]:
        """Match the hub's `words` most frequent words anew, given the pairs so far.

        `more` is each side's rows, by word id, whose dot products add to the scores.
        """
        scores = [
            matcher.scores(own, words, is_late)
            for matcher, own in zip(self.matchers, links, strict=True)
        ]
        if more:
            heads = zip(more, self.words.sides, scores[0].shape, strict=True)
            ours, theirs = (rows[side.head[:count]] for rows, side, count in heads)
            scores[0].addmm_(ours, theirs.T)
        if len(scores) > 1:
            scores = self._exchange(*scores)
        return [
            matcher.obeying(soft_matches(own, self.settings))
            for matcher, own in zip(self.matchers, scores, strict=True)
        ]

    def _exchange(self, words: Tensor, stems: Tensor) -> list[Tensor]:
        """A word hears of its base form, and a base form of its commonest word."""
        to_stems, to_words = [], []
        for axis, ids in enumerate(self._stem_ids):
            word_head, stem_head = (matcher.sides[axis].head for matcher in self.matchers)
            rows = np.full(len(ids), -1)
            rows[stem_head[: stems.shape[axis]]] = np.arange(stems.shape[axis])
            to_stems.append(rows[ids[word_head[: words.shape[axis]]]])
            found, first = np.unique(to_stems[-1], return_index=True)
            to_words.append(np.full(stems.shape[axis], -1))
            to_words[-1][found[found >= 0]] = first[found >= 0]
        share = self.settings.stem_share
        return [_blend(words, stems, to_stems, share), _blend(stems, words, to_words, share)]


def _blend(own: Tensor, other: Tensor, places: Sequence[np.ndarray], share: float) -> Tensor:
    """`places` has the row and the column in `other` of each of its own, or -1."""
    rows, columns = (torch.from_numpy(each).to(own.device) for each in places)
    change = other.index_select(0, rows.clamp(min=0)).index_select(1, columns.clamp(min=0))
    return change.sub_(own).mul_(rows[:, None] >= 0).mul_(share * (columns >= 0)).add_(own)


_kept: ContextVar[dict[Hashable, Views] | None] = ContextVar("kept", default=None)


@contextmanager
def counting_once() -> Iterator[None]:
    """Within it the fusion takes over a pair's counts from the anchors. The text must not change.

    More than two languages are counted again, so that only one pair is in memory.
    """
    token = _kept.set({})
    try:
        yield
    finally:
        _kept.reset(token)


def pair_views(
    corpora: Sequence[Corpus],
    words: int,
    given: Anchors,
    settings: AnchorSettings,
    device: torch.device,
) -> Iterator[Views]:
    """The hub with each other language. Each is counted when its turn comes."""
    kept, last = _kept.get() if len(corpora) == 2 else None, corpora[-1].language
    told = given.known.get(last, NO_PAIRS), given.rejected.get(last, NO_PAIRS)
    key = words, settings, device, *(a.tobytes() for a in (*told, *given.aligned_links(last)))
    if kept and key in kept:
        yield kept.pop(key)
        return
    hub_ids = np.concatenate([NO_PAIRS, *given.known.values()])[:, 0]
    hub = Side(corpora[0], words, hub_ids, settings, device)
    candidates = round(words * settings.candidates)
    for corpus in corpora[1:]:
        ids = given.known.get(corpus.language, NO_PAIRS)[:, 1]
        views = Views(hub, Side(corpus, candidates, ids, settings, device), settings, given)
        if kept is not None:
            kept[key] = views
        yield views
        del views
