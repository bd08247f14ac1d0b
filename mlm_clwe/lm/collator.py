"""From sentences to a step's indices. It is all NumPy, so workers can run it ahead of a GPU."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mlm_clwe.corpus.corpus import Vocabulary
from mlm_clwe.lm.bags import keep_chances
from mlm_clwe.lm.settings import ModelSettings
from mlm_clwe.lm.softmax import NegativeSampler
from mlm_clwe.lm.step import Layout, Packed, Softmax, Step, distinct, padded, rounded_up
from mlm_clwe.lm.swaps import AnchorSwaps
from mlm_clwe.lm.table import END, START, WordTable
from mlm_clwe.lm.walk import Sentences, Walk

_LANES = 4  # as in `padded`


class _Draw(NamedTuple):
    """What chance made of one language's sentences."""

    lengths: np.ndarray
    inputs: np.ndarray  # each token's symbol, or its anchor's
    targets: np.ndarray  # each token's place in `classes`, then those of the two edges
    in_bag: np.ndarray
    classes: np.ndarray  # the negatives, then the targets not among them
    corrections: np.ndarray

    def share(self, rank: int, ranks: int) -> "_Draw":
        is_own = np.arange(len(self.lengths)) % ranks == rank
        tokens = is_own.repeat(self.lengths)
        return self._replace(
            lengths=self.lengths[is_own],
            inputs=self.inputs[tokens],
            targets=self.targets[np.r_[tokens, True, True]],
            in_bag=self.in_bag[tokens],
        )


class Collator:
    """Only the vectors that a step needs are composed, so that with a sampled softmax its cost
    follows the batch and not the vocabulary."""

    def __init__(
        self,
        vocabularies: Sequence[Vocabulary],
        table: WordTable,
        swaps: AnchorSwaps,
        settings: ModelSettings,
    ) -> None:
        self._table, self._swaps, self._settings = table, swaps, settings
        self._sizes = [each.size for each in vocabularies]
        self.class_counts = [_class_counts(each, edges=1 + settings.tied) for each in vocabularies]
        self._first_bias = np.cumsum([0, *map(len, self.class_counts)])
        self.bag_chances = [keep_chances(v.counts, settings.bag_thinning) for v in vocabularies]
        self._samplers = [
            NegativeSampler(each, settings.negatives, settings.negative_power)
            if 0 < settings.negatives < len(each)
            else None
            for each in self.class_counts
        ]

    def __call__(
        self,
        batch: Sequence[Sentences],
        random: np.random.Generator | None = None,
        share: tuple[int, int] = (0, 1),
        is_fixed: bool = False,
    ) -> Step:
        """With `random` it is a step of training: words are swapped, sampled and put in bags.

        `share` is a process's rank and their number. Each draws for the whole batch, and so all
        agree on the vectors in use without a word between them. `is_fixed` is for CUDA graphs.
        """
        table = self._table
        whole = [self._draw(language, each, random) for language, each in enumerate(batch)]
        own = [each.share(*share) for each in whole]
        class_symbols = [table.classes[i][each.classes] for i, each in enumerate(whole)]
        wanted = [np.array([START, END]), *(each.inputs for each in whole), *class_symbols]
        symbols, place_of = distinct(np.concatenate(wanted), table.composition.shape[0])

        # Fixed lengths all follow from one number, or their combinations would be too many.
        whole_room, room = (_room(draws) if is_fixed else 0 for draws in (whole, own))
        class_rooms = [
            min(len(each.corrections) + whole_room, len(classes)) * is_fixed
            for each, classes in zip(whole, table.classes, strict=True)
        ]
        classes = [padded(place_of[s], n) for s, n in zip(class_symbols, class_rooms, strict=True)]
        biases = [
            padded(first + each.classes, length)
            for first, each, length in zip(self._first_bias, whole, class_rooms, strict=False)
        ]
        rows = table.rows_of(symbols, sum(class_rooms) + len(batch) * whole_room)

        walk = Walk(np.concatenate([each.lengths for each in own]), _LANES, is_fixed)
        read = place_of[np.concatenate([*(each.inputs for each in own), [START, END]])]
        inputs, input_of = distinct(read, len(symbols))
        reads = np.zeros((2, sum(walk.sizes)), np.int32)
        reads[:, walk.places] = input_of[read][walk.reads]
        softmaxes = _softmaxes(own, walk, classes, place_of, room)
        layout = Layout(padded(inputs, len(batch) * room), reads.ravel(), softmaxes)
        return Step(
            Packed.of([np.concatenate(biases), *rows]),
            layout.packed(),
            walk.sizes,
            is_fixed,
            is_shared=share[1] > 1,
            predictions=tuple(2 * (len(each.inputs) + len(each.lengths)) for each in own),
        )

    def _draw(
        self, language: int, sentences: Sentences, random: np.random.Generator | None
    ) -> _Draw:
        (ids, lengths), sampler = sentences.flatten(), self._samplers[language]
        count, inputs = len(self.class_counts[language]), ids + self._table.first[language]
        # The last classes are a sentence's edges; an untied model has one for both.
        targets = np.r_[np.minimum(ids, self._sizes[language]), count - 1, count - 1]
        targets[-1] -= self._settings.tied
        classes, corrections, in_bag = np.arange(count), np.zeros(count), np.zeros(len(ids), bool)
        if random:
            inputs = self._swaps(inputs, random)
        if random and self._settings.bag_weight:
            in_bag = random.random(len(ids)) < self.bag_chances[language][ids]
        if random and sampler:
            negatives, corrections = sampler.draw(random)
            is_other, place_of = np.zeros(count, bool), np.empty(count, np.int32)
            is_other[targets], is_other[negatives] = True, False
            classes = np.r_[negatives, np.flatnonzero(is_other)]
            place_of[classes] = np.arange(len(classes))
            targets = place_of[targets]
        return _Draw(lengths, inputs, targets, in_bag, classes, corrections)


def _room(draws: Sequence[_Draw]) -> int:
    """Enough for one direction's predictions in any language, and for the two edges."""
    return rounded_up(max(len(each.inputs) + len(each.lengths) for each in draws) + 2)


def _softmaxes(
    draws: Sequence[_Draw],
    walk: Walk,
    classes: Sequence[np.ndarray],
    place_of: np.ndarray,
    room: int,
) -> list[Softmax]:
    languages = np.arange(len(draws)).repeat([len(each.lengths) for each in draws])[walk.sentence]
    found, first_token = [], 0
    for language, draw in enumerate(draws):
        at = np.flatnonzero(languages == language)
        predicts = walk.predicts[:, at].ravel()
        predictions = (
            np.r_[walk.places[at], walk.places[at] + sum(walk.sizes)],
            draw.targets[predicts - first_token * (predicts >= 0)],
            np.ones(len(predicts)),
        )
        sentences = 1 + np.arange(len(draw.lengths)).repeat(draw.lengths)
        bags = (each[draw.in_bag] for each in (place_of[draw.inputs], sentences, draw.targets[:-2]))
        found.append(
            Softmax(
                classes[language],
                draw.corrections,
                *(padded(each, 2 * room) for each in predictions),
                *(padded(each, room) for each in bags),
            )
        )
        first_token += len(draw.inputs)
    return found


def _class_counts(vocabulary: Vocabulary, edges: int) -> np.ndarray:
    """How often each softmax class is a target. An edge is taken to be like the commonest word."""
    counts, size = np.asarray(vocabulary.counts), vocabulary.size
    return np.maximum(np.r_[counts[:size], counts[size:].sum(), [counts.max()] * edges], 1)
