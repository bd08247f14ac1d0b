"""A meaning for each word of a sentence: one of the lexicon's candidates, chosen in context."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from mlm_clwe.gloss.context import context_scores
from mlm_clwe.gloss.morphs import Segmenter
from mlm_clwe.io.files import PathLike
from mlm_clwe.lm.checkpoint import Checkpoint
from mlm_clwe.run.layout import CHECKPOINT
from mlm_clwe.run.run import Run, Translation, load
from mlm_clwe.sentences.checks import checked_sentences

logger = logging.getLogger(__name__)

CANDIDATES = 10
DOUBTFUL_BELOW = 0.3
_GUESS_FROM = 0.02  # the confidence that an unknown word's best candidate needs
# Beside 1 for the log of the confidence. They were chosen on verses, apart from the test's.
_COSINE_WEIGHT, _CONTEXT_WEIGHT, _FREQUENCY_WEIGHT = 5.0, 0.7, 0.7
_LEAST_CONFIDENCE = 0.002

Status = Literal["likely", "doubtful", "unknown", "sign"]


class GlossedWord(NamedTuple):
    word: str
    morphs: list[str]
    meaning: str
    """Empty for a sign, and for an unknown word whose spelling suggests nothing."""
    confidence: float
    """The lexicon's, that the word can have this meaning."""
    status: Status
    """An unknown word has no vector, so its meaning is a guess from its spelling."""


class GlossedSentence(NamedTuple):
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
    candidates = _candidates(run, words, source, target)
    choices = iter(_choose(run, sentences, candidates, source, target))
    segmenter = Segmenter(run[source])
    morphs = {word: segmenter.cut(word) for word in words}

    def glossed(word: str, choice: int) -> GlossedWord:
        if word not in morphs:
            return GlossedWord(word, [word], "", 0.0, "sign")
        if not (found := candidates.get(word)):
            if word.isdecimal():
                return GlossedWord(word, [word], word, 1.0, "likely")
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


def _candidates(
    run: Run, words: Sequence[str], source: str, target: str
) -> dict[str, list[Translation]]:
    """Where the user has given meanings, the context chooses among those alone."""
    found: dict[str, list[Translation]] = {}
    for each in run.lexicon(source, target, [w for w in words if not w.isdecimal()], CANDIDATES):
        if _is_word(each.target):
            found.setdefault(each.source, []).append(each)
    return {
        word: [each for each in own if each.confidence == 1] or own
        for word, own in found.items()
        if not own[0].unseen or max(each.confidence for each in own) >= _GUESS_FROM
    }


def _choose(
    run: Run,
    sentences: Sequence[Sequence[str]],
    candidates: Mapping[str, Sequence[Translation]],
    source: str,
    target: str,
) -> list[int]:
    """For each token, the place of the best among its word's candidates."""
    numbers = {word: number for number, word in enumerate(candidates)}
    tokens = [numbers.get(word, -1) for each in sentences for word in each]
    path = run.folder / CHECKPOINT
    network = Checkpoint(path).network() if path.is_file() else None
    if network is None or not {source, target} <= set(network.languages):
        logger.warning(
            "%s: has no LSTM for %s and %s, so each word gets its first meaning, whatever the "
            "context; `train` makes one, unless --no-lstm",
            *(run.folder, source, target),
        )
        return [0] * len(tokens)

    vocabulary = network.vocabularies[network.number_of(target)]
    rows = {word: row for row, word in enumerate(vocabulary.vocabulary)}
    counts = np.r_[vocabulary.counts[: len(rows)], 1].clip(min=1)
    ids = np.full((len(numbers) + 1, CANDIDATES), len(rows))
    priors = np.full(ids.shape, -np.inf)
    for number, own in enumerate(candidates.values()):
        for place, each in enumerate(own):
            ids[number, place] = rows.get(each.target, len(rows))
            trust = np.log(each.confidence + _LEAST_CONFIDENCE)
            priors[number, place] = trust + _COSINE_WEIGHT * each.cosine
    # Confidences favour a dictionary's base forms, and a text has the forms that are common.
    priors += _FREQUENCY_WEIGHT * np.log(counts[ids])
    context = context_scores(network, sentences, ids[tokens], source, target)
    return (priors[tokens] + _CONTEXT_WEIGHT * context).argmax(axis=1).tolist()
