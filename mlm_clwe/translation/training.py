"""Iterated back-translation of a phrase table (Lample et al., 2018; Artetxe et al., 2018).

Each round translates a sample of both languages, links the words anew, and estimates both tables
from all of those sentence pairs. The language models mend a little of the text each time.
"""

import logging
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.parallel.settings import ParallelSettings
from mlm_clwe.tensors import Sparse
from mlm_clwe.translation.decoder import Decoder, in_pieces
from mlm_clwe.translation.ngram_model import NgramModel, estimate
from mlm_clwe.translation.phrases import Bitext, concatenated, single
from mlm_clwe.translation.seed import deletions, length_ratio, seed_table
from mlm_clwe.translation.settings import TranslationSettings
from mlm_clwe.translation.table import PhraseTable, estimate_table, joined, word_table

logger = logging.getLogger(__name__)

# The decoder's own output follows its source closely, so it needs few rounds.
_QUICK_ALIGNMENT = ParallelSettings(bag_rounds=1, hmm_rounds=3)
_PRIOR_FLOOR, _PRIOR_SCALE = 0.5, 100
_PARALLEL_TOKENS = 500_000
_FIRST_BONUS, _BONUS_RATE, _LONGEST_STEP = 1.0, 6.0, 0.5
_LENGTH_TOKENS, _LENGTH_STEPS = 4000, 2
_LAST_RESORT = 1e-9


class Direction(NamedTuple):
    """What is learnt for translating one way."""

    table: PhraseTable
    word_bonus: float


def language_model(text: Corpus, settings: TranslationSettings) -> NgramModel:
    sample = text.sample(settings.lm_tokens)
    return estimate(sample.tokens, sample.offsets, len(text.words), settings.order)


def back_translate(
    pair: Sequence[Corpus], seed: Sparse, settings: TranslationSettings
) -> list[Direction]:
    """From the first language into the second, and back. `seed` is as `seed_chances` gives it."""
    started, random = time.monotonic(), np.random.default_rng(settings.seed)
    seeds, models = (seed, seed.T.tocsr()), [language_model(each, settings) for each in pair]
    texts = [in_pieces(each.sample(settings.lm_tokens)) for each in pair]
    true = _parallel_lines(pair, seed)
    ratio = length_ratio(seed, *pair)
    if true:
        ratio = len(true[0].sides[1].tokens) / len(true[0].sides[0].tokens)

    def decoder(side: int, direction: Direction) -> Decoder:
        # Each word needs some translation. That of a word without any is a word not listed.
        words = np.arange(len(pair[side].words) + 1)
        chances = np.full(len(words), _LAST_RESORT)
        unlisted = single(np.full(len(words), len(pair[1 - side].words)))
        table = joined(direction.table, word_table(words, unlisted, chances, chances))
        return Decoder(table, models[1 - side], direction.word_bonus, settings)

    def learn(side: int, bitext: Bitext, bonus: float) -> Direction:
        table = estimate_table(bitext.flipped() if side else bitext, seeds[side], settings.discount)
        sample = _draw(texts[side], min(_LENGTH_TOKENS, settings.round_tokens), random)
        wanted = len(sample.tokens) * (1 / ratio if side else ratio)
        for _ in range(_LENGTH_STEPS):
            found = decoder(side, Direction(table, bonus)).translate(sample, settings.training_beam)
            step = _BONUS_RATE * np.log(wanted / max(sum(map(len, found)), 1))
            bonus += float(np.clip(step, -_LONGEST_STEP, _LONGEST_STEP))
        return Direction(table, bonus)

    directions = [
        learn(side, concatenated(true), _FIRST_BONUS)
        if true
        else Direction(
            joined(seed_table(seeds[side], own, pair[1 - side]), deletions(own)), _FIRST_BONUS
        )
        for side, own in enumerate(pair)
    ]
    for number in range(settings.rounds):
        bitexts = [*true]
        for side, direction in enumerate(directions):
            sample = _draw(texts[side], settings.round_tokens, random)
            found = decoder(side, direction).translate(sample, settings.training_beam)
            offsets = np.cumsum([0, *map(len, found)])
            made = replace(pair[1 - side], tokens=np.concatenate(found), offsets=offsets)
            bitexts.append(_linked([made, sample] if side else [sample, made], seed))
        bitext = concatenated(bitexts)
        directions = [learn(side, bitext, each.word_bonus) for side, each in enumerate(directions)]
        elapsed = tqdm.format_interval(time.monotonic() - started)
        logger.info("Back-translation: round %d of %d, %s", number + 1, settings.rounds, elapsed)
    return directions


def _draw(text: Corpus, tokens: int, random: np.random.Generator) -> Corpus:
    order = random.permutation(text.sentences)
    return text.select(order[: text.lengths(order).cumsum().searchsorted(tokens) + 1])


def _parallel_lines(pair: Sequence[Corpus], seed: Sparse) -> list[Bitext]:
    """Twice, so that they outweigh the decoder's own, and no pair of theirs is seen just once."""
    sides = [each.parallel for each in pair if each.parallel]
    if len(sides) < 2:
        return []
    lengths = np.stack([np.diff(side.offsets) for side in sides])
    lines = np.flatnonzero(lengths.all(axis=0))
    lines = lines[:: lengths[:, lines].sum(axis=1).max() // _PARALLEL_TOKENS + 1]
    if not len(lines):
        return []
    return [_linked([side.select(lines) for side in sides], seed, ParallelSettings())] * 2


def _linked(
    sides: Sequence[Corpus], seed: Sparse, settings: ParallelSettings = _QUICK_ALIGNMENT
) -> Bitext:
    from mlm_clwe.parallel.aligner import Aligner  # slow to import, and only training needs it

    aligner = Aligner(sides, settings)
    aligner.train(lambda *words: (_PRIOR_FLOOR + _PRIOR_SCALE * seed[words]).astype(np.float32))
    found = [(line, *link) for line, links in enumerate(aligner.links()) for link in links]
    lines, *places = np.array(found, np.int64).reshape(-1, 3).T
    links = [side.offsets[lines] + own for side, own in zip(sides, places, strict=True)]
    return Bitext(sides, np.stack(links))
