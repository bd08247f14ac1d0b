"""Beam search over phrases, in any order within a distortion limit (Koehn, Och and Marcu, 2003)."""

from typing import NamedTuple

import numpy as np
from numba import njit

from mlm_clwe.translation.ngram_model import NgramModel, advance

MAX_WORDS = 62  # in a sentence, as the words that are covered are the bits of one integer
MONOTONE, SWAP, DISCONTINUOUS = range(3)

_MARGIN = 5.0  # a hypothesis that is this far behind the best of its stack is dropped
_HOPE = 1.0  # how much better than alone a phrase is expected to score in context, at most
_COVERED, _STATE, _START, _END, _OPTION, _PARENT = range(6)


class Options(NamedTuple):
    """Target phrases, those of each source phrase together and the most promising first."""

    words: np.ndarray  # [options, longest], padded with -1
    scores: np.ndarray  # all that does not depend on the context
    estimates: np.ndarray  # with the language model's score out of context
    orientations: np.ndarray  # [options, 6]: towards the phrase before, and the one after


@njit(cache=True, nogil=True)
def _future_scores(spans: np.ndarray, estimates: np.ndarray) -> np.ndarray:
    """[start, end]: the best estimate for translating those words."""
    length = len(spans)
    best = np.zeros((length + 1, length + 1))
    for start in range(length - 1, -1, -1):
        for end in range(start + 1, length + 1):
            best[start, end] = -np.inf
            for size in range(min(spans.shape[1], end - start)):
                if spans[start, size, 0] < spans[start, size, 1]:
                    own = estimates[spans[start, size, 0]] + best[start + size + 1, end]
                    best[start, end] = max(best[start, end], own)
    return best


@njit(cache=True, nogil=True)
def best_path(
    spans: np.ndarray,
    options: Options,
    model: NgramModel,
    model_weight: float,
    distortion_weight: float,
    limit: int,
    beam: int,
) -> np.ndarray:
    """The options of a sentence's best translation, in their order.

    `spans[start, words - 1]` is the range of the options for those source words. Every single word
    must have one. A stack holds the best hypotheses that cover equally many words.
    """
    length, longest = len(spans), spans.shape[1]
    future = _future_scores(spans, options.estimates)
    fields = np.zeros((length + 1, beam, 6), np.int64)
    scores = np.zeros((length + 1, beam))
    totals = np.full((length + 1, beam), -np.inf)  # with the future's estimate; the best first
    fields[0, 0, _STATE], fields[0, 0, _OPTION] = model.unknown + 2, -1
    totals[0, 0] = future[0, length]

    for stack in range(1, length + 1):
        floor = -np.inf
        for size in range(1, min(longest, stack) + 1):
            for parent in range(beam):
                earlier = stack - size
                if totals[earlier, parent] <= totals[earlier, 0] - _MARGIN:
                    break
                covered, last_end = fields[earlier, parent, _COVERED], fields[earlier, parent, _END]
                last_option = fields[earlier, parent, _OPTION]
                gap = 0
                while covered >> gap & 1:
                    gap += 1
                for start in range(gap, min(gap + limit, length - size) + 1):
                    end, bits = start + size, ((1 << size) - 1) << start
                    first, last = spans[start, size - 1, 0], spans[start, size - 1, 1]
                    if first == last or covered & bits or (start > gap and end - gap > limit):
                        continue
                    left, right = start, end
                    while left > 0 and not covered >> (left - 1) & 1:
                        left -= 1
                    while right < length and not covered >> right & 1:
                        right += 1
                    # The jump back to the first gap is paid at once (Moore and Quirk, 2007).
                    next_gap = gap
                    while (covered | bits) >> next_gap & 1:
                        next_gap += 1
                    jumps = abs(start - last_end) + abs(end - next_gap) - abs(last_end - gap)
                    base = scores[earlier, parent] - distortion_weight * jumps
                    rest = totals[earlier, parent] - scores[earlier, parent] - future[left, right]
                    rest += future[left, start] + future[end, right]
                    turn = DISCONTINUOUS
                    if start == last_end:
                        turn = MONOTONE
                    elif end == fields[earlier, parent, _START]:
                        turn = SWAP
                    if last_option >= 0:
                        base += options.orientations[last_option, 3 + turn]

                    for option in range(first, last):
                        if base + rest + options.estimates[option] + _HOPE * size < floor:
                            break
                        fluency, state = 0.0, fields[earlier, parent, _STATE]
                        for place in range(options.words.shape[1] + 1):
                            if place < options.words.shape[1] and options.words[option, place] >= 0:
                                word = min(options.words[option, place], model.unknown)
                            elif stack == length:
                                word = model.unknown + 1
                            else:
                                break
                            chance, state = advance(model, state, word)
                            fluency += chance
                            if word > model.unknown:
                                break
                        score = base + options.scores[option] + model_weight * fluency
                        score += options.orientations[option, turn]
                        if score + rest <= floor:
                            continue

                        # It takes the place of one with the same future, or else of the worst.
                        slot = 0
                        while slot < beam - 1 and not (
                            fields[stack, slot, _STATE] == state
                            and fields[stack, slot, _COVERED] == covered | bits
                            and fields[stack, slot, _END] == end
                        ):
                            slot += 1
                        if score + rest <= totals[stack, slot]:
                            continue
                        while slot and totals[stack, slot - 1] < score + rest:
                            totals[stack, slot] = totals[stack, slot - 1]
                            scores[stack, slot] = scores[stack, slot - 1]
                            for field in range(6):
                                fields[stack, slot, field] = fields[stack, slot - 1, field]
                            slot -= 1
                        totals[stack, slot], scores[stack, slot] = score + rest, score
                        for field, value in enumerate(
                            (covered | bits, np.int64(state), start, end, option, parent)
                        ):
                            fields[stack, slot, field] = value
                        floor = max(totals[stack, beam - 1], totals[stack, 0] - _MARGIN)

    path = np.zeros(length, np.int64)
    stack, slot, place = length, 0, length
    while stack:
        place -= 1
        path[place] = fields[stack, slot, _OPTION]
        size = fields[stack, slot, _END] - fields[stack, slot, _START]
        stack, slot = stack - size, fields[stack, slot, _PARENT]
    return path[place:]
