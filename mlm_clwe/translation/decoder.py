"""Translating sentences of word ids with a phrase table and a language model."""

from dataclasses import replace

import numpy as np
from tqdm import tqdm

from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.tensors import in_threads, strongest
from mlm_clwe.translation.ngram_model import NgramModel, score_phrases
from mlm_clwe.translation.phrases import LONGEST, cut_out, keys
from mlm_clwe.translation.search import MAX_WORDS, Options, best_path
from mlm_clwe.translation.settings import TranslationSettings
from mlm_clwe.translation.table import PhraseTable

_SENTENCES_AT_ONCE = 200


class Decoder:
    """`word_bonus` is added for each word that is written, and so sets the length."""

    def __init__(
        self,
        table: PhraseTable,
        model: NgramModel,
        word_bonus: float,
        settings: TranslationSettings,
    ) -> None:
        self._model, self._settings = model, settings
        scores = settings.table_weight * table.features.sum(axis=1, dtype=float)
        scores += settings.phrase_bonus + word_bonus * (table.targets >= 0).sum(axis=1)
        estimates = scores + settings.lm_weight * score_phrases(model, table.targets)
        sources = keys(table.sources)
        best = strongest(sources, np.arange(len(sources)), estimates, settings.options)
        self._sources = sources[best]
        orientations = settings.reordering_weight * table.orientations[best].astype(float)
        self._options = Options(table.targets[best], scores[best], estimates[best], orientations)

    def translate(self, text: Corpus, beam: int) -> list[np.ndarray]:
        """The ids of each sentence's translation. The text is as `in_pieces` gives it."""
        parts = np.array_split(np.arange(text.sentences), text.sentences // _SENTENCES_AT_ONCE + 1)
        with tqdm(total=text.sentences, unit="sentence", delay=2, leave=False, disable=None) as bar:
            found = in_threads(lambda part: self._translate(text.select(part), beam, bar), parts)
        return [sentence for part in found for sentence in part]

    def _translate(self, text: Corpus, beam: int, bar: tqdm) -> list[np.ndarray]:
        starts = np.arange(len(text.tokens)).repeat(LONGEST)
        ends = starts + np.tile(np.arange(1, LONGEST + 1), len(text.tokens))
        wanted = keys(cut_out(text.tokens, starts, ends))
        ranges = [self._sources.searchsorted(wanted, side) for side in ("left", "right")]
        spans = np.stack(ranges, axis=1).reshape(-1, LONGEST, 2)
        settings, found = self._settings, []
        weights = float(settings.lm_weight), float(settings.distortion_weight)
        for own in np.split(spans, text.offsets[1:-1]):
            path = best_path(
                own, self._options, self._model, *weights, settings.distortion_limit, beam
            )
            words = self._options.words[path]
            found.append(words[words >= 0])
        bar.update(len(found))
        return found


def in_pieces(text: Corpus) -> Corpus:
    """Without empty sentences, and with those too long to search cut, at punctuation if any."""
    is_sign = np.array([*(not any(map(str.isalnum, word)) for word in text.words), False])
    offsets, cuts = np.unique(text.offsets), []
    for line in np.flatnonzero(np.diff(offsets) > MAX_WORDS):
        start = offsets[line]
        while offsets[line + 1] - start > MAX_WORDS:
            start += MAX_WORDS - is_sign[text.tokens[start : start + MAX_WORDS]][::-1].argmax()
            cuts.append(start)
    return replace(text, offsets=np.union1d(offsets, np.array(cuts, np.int64)))
