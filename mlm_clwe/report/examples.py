"""Sentences from a corpus that show how words are used."""

from collections.abc import Iterable

import numpy as np

from mlm_clwe.corpus.corpus import Corpus

IDEAL_LENGTH = 10
CONSIDERED = 40  # occurrences of each word
WINDOW = 12  # words shown on either side
_CHUNK = 2_000_000


def _occurrences(corpus: Corpus, ids: Iterable[int]) -> dict[int, list[int]]:
    """The first few positions of each word; reading stops once all words have enough."""
    positions: dict[int, list[int]] = {word: [] for word in ids}
    wanted = np.zeros(len(corpus.words) + 1, bool)
    wanted[list(positions)] = True
    for start in range(0, len(corpus.tokens), _CHUNK):
        chunk = np.asarray(corpus.tokens[start : start + _CHUNK])
        places = np.flatnonzero(wanted[chunk])
        places = places[np.argsort(chunk[places], kind="stable")]
        words, firsts, counts = np.unique(chunk[places], return_index=True, return_counts=True)
        for word, first, count in zip(words.tolist(), firsts, counts, strict=True):
            positions[word] += (start + places[first : first + min(count, CONSIDERED)]).tolist()
            wanted[word] = len(positions[word]) < min(CONSIDERED, corpus.counts[word])
        if not wanted.any():
            break
    return positions


def _sentence(corpus: Corpus, position: int, start: int, end: int) -> str:
    left, right = max(start, position - WINDOW), min(end, position + WINDOW + 1)
    ids = corpus.tokens[left:right].tolist()
    words = [corpus.words[word] if word < len(corpus.words) else "…" for word in ids]
    return " ".join(["…"] * (left > start) + words + ["…"] * (right < end))


def example_sentences(corpus: Corpus, words: Iterable[str], count: int = 2) -> dict[str, list[str]]:
    """Up to `count` different sentences for each word, tokenised, those of a handy length first."""
    examples: dict[str, list[str]] = {word: [] for word in words}
    ids = [row for row, word in enumerate(corpus.words) if word in examples]
    for row, positions in _occurrences(corpus, ids).items():
        numbers = np.searchsorted(corpus.offsets, positions, "right") - 1
        numbers, firsts = np.unique(numbers, return_index=True)
        bounds = corpus.offsets[np.stack([numbers, numbers + 1], axis=1)]
        found = examples[corpus.words[row]]
        for choice in np.argsort(abs(np.diff(bounds)[:, 0] - IDEAL_LENGTH), kind="stable"):
            if len(found) == count:
                break
            text = _sentence(corpus, positions[firsts[choice]], *map(int, bounds[choice]))
            if text not in found:
                found.append(text)
    return examples
