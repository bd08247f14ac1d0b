"""A meaning for each word of a sentence: one of the lexicon's candidates, chosen in context."""

import logging
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from typing import Literal, NamedTuple

import numpy as np

from mlm_clwe.gloss.context import choose
from mlm_clwe.gloss.morphs import Segmenter
from mlm_clwe.io.files import PathLike
from mlm_clwe.lm.checkpoint import Checkpoint
from mlm_clwe.lm.network import MultilingualLM
from mlm_clwe.run.layout import CHECKPOINT
from mlm_clwe.run.run import Run, Translation, load
from mlm_clwe.sentences.checks import checked_sentences

logger = logging.getLogger(__name__)

CANDIDATES = 20
DOUBTFUL_BELOW = 0.3
_NAME_CONFIDENCE = 0.5  # that a rare word which both texts have means itself
_COSINE_WEIGHT, _LEAST_CONFIDENCE = 3.0, 0.002

Status = Literal["likely", "doubtful", "unknown", "sign"]


class GlossedWord(NamedTuple):
    """One word of a sentence, with its meaning there."""

    word: str
    morphs: list[str]
    meaning: str
    """Empty for a sign, and for an unknown word whose spelling suggests nothing."""
    confidence: float
    """The lexicon's, that the word can have this meaning."""
    status: Status
    """An unknown word has no vector, so its meaning is a guess from its spelling."""


class GlossedSentence(NamedTuple):
    """One line as it was given, and the gloss of each of its words."""

    text: str
    words: list[GlossedWord]


def gloss_text(
    run: Run | PathLike, texts: Iterable[str], source: str | None = None, target: str | None = None
) -> list[GlossedSentence]:
    """Gloss each of `texts`. Without an LSTM, a word gets the lexicon's first candidate."""
    run = load(run)
    source, target = run.direction(source, target)
    texts = texts if isinstance(texts, str) else list(texts)
    sentences = checked_sentences(run, texts, source, target)
    words = sorted({word for each in sentences for word in each if _is_word(word)})
    network = _network(run, source, target)
    other = network.vocabularies[network.number_of(target)] if network else run[target]
    candidates = _candidates(run, words, source, target, set(other.words))
    choices: Iterator[int] = repeat(0)
    if network:
        choices = iter(_choose(network, sentences, candidates, source, target))
    segmenter = Segmenter(run[source])
    morphs = {word: segmenter.cut(word) for word in words}

    def glossed(word: str, choice: int) -> GlossedWord:
        if word not in morphs:
            return GlossedWord(word, [word], "", 0.0, "sign")
        if not (found := candidates.get(word)):
            return GlossedWord(word, morphs[word], "", 0.0, "unknown")
        best = found[choice]
        status: Status = "doubtful" if best.confidence < DOUBTFUL_BELOW else "likely"
        status = "unknown" if best.unseen and best.confidence < 1 else status
        return GlossedWord(word, morphs[word], best.target, best.confidence, status)

    return [
        GlossedSentence(text, [glossed(word, next(choices)) for word in each])
        for text, each in zip(texts, sentences, strict=True)
    ]


def _is_word(token: str) -> bool:
    return any(map(str.isalnum, token))


def _network(run: Run, source: str, target: str) -> MultilingualLM | None:
    path = run.folder / CHECKPOINT
    network = Checkpoint(path).network() if path.is_file() else None
    if network and {source, target} <= set(network.languages):
        return network
    logger.warning(
        "%s: has no LSTM for %s and %s, so each word gets its first meaning, whatever the "
        "context; `train` makes one, unless --no-lstm",
        *(run.folder, source, target),
    )
    return None


def _candidates(
    run: Run, words: Sequence[str], source: str, target: str, target_words: Container[str]
) -> dict[str, list[Translation]]:
    found: dict[str, list[Translation]] = {}
    for each in run.lexicon(source, target, [w for w in words if not w.isdecimal()], CANDIDATES):
        if _is_word(each.target):
            found.setdefault(each.source, []).append(each)
    for word in words:
        if given := [each for each in found.get(word, ()) if each.confidence == 1]:
            found[word] = given  # the context chooses among the user's own meanings alone
        elif word.isdecimal():
            found[word] = [Translation(word, word, 1, 1.0, 1.0, False)]
        elif word not in run[source] and word in target_words:
            found[word] = [Translation(word, word, 1, _NAME_CONFIDENCE, 1.0, True)]
    return found


def _choose(
    network: MultilingualLM,
    sentences: Sequence[Sequence[str]],
    candidates: Mapping[str, Sequence[Translation]],
    source: str,
    target: str,
) -> list[int]:
    """For each token, the place of the best among its word's candidates."""
    numbers: dict[str, int] = {}
    tokens = [numbers.setdefault(word, len(numbers)) for each in sentences for word in each]
    listed = network.vocabularies[network.number_of(target)].words
    rows = {word: row for row, word in enumerate(listed)}
    # A word without a candidate, such as a comma, is read as itself.
    ids = np.array([rows.get(word, len(rows)) for word in numbers], np.int64)
    ids = ids[:, None].repeat(CANDIDATES, axis=1)
    priors = np.full(ids.shape, -np.inf)
    for word, number in numbers.items():
        for place, each in enumerate(candidates.get(word, ())):
            ids[number, place] = rows.get(each.target, len(rows))
            trust = np.log(each.confidence + _LEAST_CONFIDENCE)
            priors[number, place] = trust + _COSINE_WEIGHT * each.cosine
    return choose(network, sentences, ids[tokens], priors[tokens], source, target).tolist()
