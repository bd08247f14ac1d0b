"""Counting words as blocks arrive, and ranking them once the counts are final."""

import logging
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from operator import itemgetter
from typing import Any

import numpy as np

from mlm_clwe.corpus.tokenising import TokenisedBlock
from mlm_clwe.errors import ClweError

logger = logging.getLogger(__name__)

MIN_TOKENS = 500
MIN_VOCABULARY = 20
MAX_WORD_CHARACTERS = 100
# Words beyond the vocabulary whose spelling is kept.
MAX_RARE_WORDS = 300_000


@dataclass(frozen=True)
class Ranking:
    """`words`, `counts` and `size` as in `Corpus`, and the final id for each provisional one."""

    words: list[str]
    counts: np.ndarray
    size: int
    final_ids: np.ndarray
    tokens: int
    overlong_tokens: int
    capped_words: int


class WordCounter:
    """Gives words provisional ids in the order of first use, which also breaks ties in rank."""

    def __init__(self) -> None:
        self._ids: defaultdict[str, int] = defaultdict(count().__next__)
        self._counts = np.zeros(0, np.int64)

    def add(self, block: TokenisedBlock) -> np.ndarray:
        """Count a block and return its tokens as provisional ids."""
        # Of a blob, only enough is kept to tell that it is too long.
        words = map(itemgetter(slice(MAX_WORD_CHARACTERS + 1)), block.words)
        ids = np.fromiter(map(self._ids.__getitem__, words), np.int32, len(block.words))
        if len(self._ids) > len(self._counts):
            self._counts = np.pad(self._counts, (0, len(self._ids)))
        np.add.at(self._counts, ids, np.bincount(block.tokens))
        return ids[block.tokens]

    def rank(self, options: Mapping[str, Any], keep: Collection[str] = ()) -> Ranking:
        """Choose the vocabulary. Words of `keep` that occur at all join it at its end."""
        words = list(self._ids)
        counts = self._counts[: len(words)]
        is_word = np.fromiter(map(len, words), np.int32, len(words)) <= MAX_WORD_CHARACTERS
        order = np.argsort(-counts, kind="stable")
        order = order[is_word[order]]
        frequent = int(np.count_nonzero(counts[order] >= options["min_count"]))
        common, rest = np.split(order, [min(frequent, options["max_vocab"])])
        is_kept = np.isin(rest, [self._ids[word] for word in keep if word in self._ids])
        listed = np.concatenate([common, rest[is_kept], rest[~is_kept][:MAX_RARE_WORDS]])
        final_ids = np.full(len(words), len(listed), np.int32)
        final_ids[listed] = np.arange(len(listed))
        return Ranking(
            words=[words[i] for i in listed.tolist()],
            counts=counts[listed],
            size=len(common) + int(is_kept.sum()),
            final_ids=final_ids,
            tokens=int(counts.sum()),
            overlong_tokens=int(counts[~is_word].sum()),
            capped_words=frequent - len(common),
        )


def check_large_enough(
    ranking: Ranking, source: object, options: Mapping[str, Any], notes: Sequence[str]
) -> None:
    """`notes` say what was left out, which may be the cause."""
    rest = "".join(f" ({note})" for note in notes)
    if ranking.tokens < MIN_TOKENS:
        cause = "too small" if ranking.tokens else "empty"
        raise ClweError(
            f"{source}: {cause}; found {ranking.tokens} tokens, "
            f"and training needs at least {MIN_TOKENS}{rest}"
        )
    if ranking.size < MIN_VOCABULARY:
        advice = "raise --max-vocab" if ranking.capped_words else "add text or lower --min-count"
        raise ClweError(
            f"{source}: too small; the vocabulary has {ranking.size} words seen "
            f"{options['min_count']} times or more, and training needs at least {MIN_VOCABULARY}; "
            f"{advice}{rest}"
        )


def log_omissions(ranking: Ranking, language: str) -> None:
    if ranking.capped_words:
        logger.info(f"{language}: --max-vocab leaves out {ranking.capped_words:,} rarer words")
    if ranking.overlong_tokens:
        logger.warning(
            f"{language}: {ranking.overlong_tokens:,} tokens are longer than the limit of "
            f"{MAX_WORD_CHARACTERS} characters and count as unknown words"
        )
