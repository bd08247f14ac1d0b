"""The hidden Markov model of word alignment (Vogel, Ney and Tillmann, 1996).

Each word of a line is emitted by a place in the other line, and the next word's place is a jump
away. A word that no place emits leaves the place as it was (Och and Ney, 2003).
"""

import numpy as np

_LONGEST_JUMP = 12  # longer ones are all alike
_FIRST_DECAY, _SMOOTHING = 0.15, 1e-3


class JumpModel:
    """One direction's weights of jumps, and the counts from which the next are estimated."""

    def __init__(self) -> None:
        jumps = np.arange(-_LONGEST_JUMP, _LONGEST_JUMP + 1)
        self._weights = np.exp(-_FIRST_DECAY * np.abs(jumps - 1))
        self._taken, self._offered = np.zeros((2, len(jumps)))

    def update(self) -> None:
        """A jump weighs as often as it was taken where the line allowed it."""
        taken, offered = (
            counts + _SMOOTHING * (counts.sum() + 1) for counts in (self._taken, self._offered)
        )
        self._weights = taken / offered / (taken / offered).max()
        self._taken, self._offered = np.zeros((2, len(taken)))

    def posteriors(
        self, emissions: np.ndarray, nulls: np.ndarray, is_word: np.ndarray, is_place: np.ndarray
    ) -> np.ndarray:
        """[words, lines, places], as `emissions`: the chance that the place emitted the word.

        `nulls` and `is_word` are [words, lines], and `is_place` is [lines, places]. Emissions are
        zero past the end of either line.
        """
        places = np.arange(emissions.shape[2])
        jumps = (places - np.r_[-1, places][:, None]).clip(-_LONGEST_JUMP, _LONGEST_JUMP)
        jumps += _LONGEST_JUMP
        weights, allowed = self._weights.astype(np.float32)[jumps], is_place.astype(np.float32)
        state, moves = weights[0] * allowed, weights[1:]
        state /= state.sum(axis=1, keepdims=True)
        norms = 1 / (allowed @ moves.T)
        nulls = np.where(is_word, nulls, 1)[:, :, None]

        emitted, leaving, arriving = (np.empty(emissions.shape, np.float32) for _ in range(3))
        scales = np.empty_like(nulls)
        for word, emission in enumerate(emissions):
            leaving[word] = state * norms
            emitted[word] = (leaving[word] @ moves if word else state) * emission
            state = emitted[word] + state * nulls[word]
            scales[word] = 1 / state.sum(axis=1, keepdims=True)
            state *= scales[word]
        future = np.ones_like(state)
        for word in reversed(range(len(emissions))):
            future *= scales[word]
            emitted[word] *= future
            arriving[word] = future * emissions[word]
            future = arriving[word] @ moves.T * norms + future * nulls[word]

        taken = np.tensordot(leaving[1:], arriving[1:], ((0, 1), (0, 1))) * moves
        offered = (leaving[1:] * is_word[1:, :, None]).sum(axis=0).T @ allowed
        for total, counts in ((self._taken, taken), (self._offered, offered)):
            total += np.bincount(jumps[1:].ravel(), counts.ravel(), len(total))
        return emitted
