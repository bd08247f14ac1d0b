"""Finding the sentences of a corpus that were seen before, at 8 bytes a sentence."""

from collections.abc import Iterable, Iterator

import numpy as np

from mlm_clwe.corpus.tokenising import TokenisedBlock

# Of a block's tokens. Prose repeats itself a little, and below this nothing is outweighed.
MAX_REPEATED_SHARE = 0.02
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def sentence_keys(block: TokenisedBlock) -> np.ndarray:
    """A hash of each sentence, which holds within one process. All numbers hash alike."""
    words = np.fromiter(map(hash, block.words), np.int64)
    words[np.fromiter(map(str.isdigit, block.words), bool)] = 1
    powers = np.full(block.lengths.max(initial=0), _MIXER).cumprod()
    return block.sums(words.view(np.uint64)[block.tokens] * powers[block.positions()])


def followed_by_new(
    blocks: Iterable[TokenisedBlock], more: TokenisedBlock
) -> Iterator[TokenisedBlock]:
    """The blocks, and then the sentences of `more` that none of them holds."""
    keys, is_held = sentence_keys(more), np.zeros(len(more.lengths), bool)
    for block in blocks:
        is_held |= np.isin(keys, sentence_keys(block))
        yield block
    yield more.without(is_held)


class Repeats:
    def __init__(self) -> None:
        # Sorted, and each at least twice as long as the next, so that there are few to search.
        self._seen: list[np.ndarray] = []

    def find(self, block: TokenisedBlock) -> np.ndarray:
        """The repeated sentences of the next block, or none if they are few."""
        keys, firsts = np.unique(sentence_keys(block), return_index=True)
        for seen in self._seen:
            is_new = seen.take(seen.searchsorted(keys), mode="clip") != keys
            keys, firsts = keys[is_new], firsts[is_new]
        while self._seen and len(self._seen[-1]) < 2 * len(keys):
            keys = np.sort(np.concatenate([self._seen.pop(), keys]), kind="stable")
        if len(keys):
            self._seen.append(keys)
        is_repeat = np.ones(len(block.lengths), bool)
        is_repeat[firsts] = False
        return is_repeat & (block.lengths[is_repeat].sum() > MAX_REPEATED_SHARE * len(block.tokens))
