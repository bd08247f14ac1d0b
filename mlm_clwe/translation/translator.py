"""Lines of text in, their translations out."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from mlm_clwe.corpus.corpus import Corpus, Vocabulary
from mlm_clwe.io.files import PathLike
from mlm_clwe.run.answers import Answers
from mlm_clwe.run.run import Run, load
from mlm_clwe.sentences.checks import checked_sentences
from mlm_clwe.translation.compounds import split_compound
from mlm_clwe.translation.decoder import Decoder, in_pieces
from mlm_clwe.translation.phrases import LONGEST, keys
from mlm_clwe.translation.seed import cognate_chances, lexicon_chances, seed_table
from mlm_clwe.translation.settings import TranslationSettings
from mlm_clwe.translation.spacing import join_words
from mlm_clwe.translation.stored import open_text, trained
from mlm_clwe.translation.table import PhraseTable, joined, word_table
from mlm_clwe.translation.training import language_model

_COPY_CHANCE, _COMMON_COPY_CHANCE = 0.3, 1e-6  # of a rare word, which may be a name, and of others
_GUESS_FROM = 0.1  # a reader is better served by the word itself than by a wilder guess


def translate_text(
    run: Run | PathLike,
    texts: Iterable[str],
    source: str | None = None,
    target: str | None = None,
    settings: TranslationSettings | None = None,
) -> list[str]:
    """A translation for each of `texts`. A word for which nothing is found is copied.

    The first call for a pair of languages trains on the run's text, and stores the result there.
    """
    run, settings = load(run), settings or TranslationSettings()
    source, target = run.direction(source, target)
    own, other = (open_text(run, language, settings) for language in (source, target))
    sentences = checked_sentences(run, texts, source, target)
    if not any(sentences):
        return [""] * len(sentences)
    table, word_bonus = trained(run, own, other, settings)

    answers = Answers.load(run.folder).between(source, target)
    known = dict.fromkeys([*answers, *run[source].words], 1)
    known.update(zip(own.vocabulary, own.counts.tolist(), strict=False))
    sentences = [[part for w in words for part in split_compound(w, known)] for words in sentences]
    used = sorted({word for words in sentences for word in words})
    # An id is left free on either side, as it stands for all the words that are not listed.
    new = sorted(set(used) - set(own.words))
    text = replace(own, words=[*own.words, "", *new]).encode(sentences)
    lexicon = _Lexicon(text, other)
    table = joined(table, _unseen(run, own, new, other, settings), lexicon.copies(used))
    table = lexicon.obeying(table, {word: answers[word] for word in used if word in answers})

    pieces = in_pieces(text)
    decoder = Decoder(table, language_model(other, settings), word_bonus, settings)
    lines: list[list[str]] = [[] for _ in sentences]
    owners = text.sentence_numbers()[pieces.offsets[:-1]]
    for owner, ids in zip(owners, decoder.translate(pieces, settings.beam), strict=True):
        lines[owner] += [lexicon.targets[word] for word in ids]
    return [join_words(words, other.policy) for words in lines]


def _unseen(
    run: Run, source: Corpus, words: Sequence[str], target: Corpus, settings: TranslationSettings
) -> PhraseTable:
    """Options for the words that training did not know."""
    new = Vocabulary(source.language, words, np.ones(len(words)), size=0)
    chances = lexicon_chances(run, words, source.language, target, settings.candidates)
    if words:
        chances = chances.maximum(cognate_chances(new, target, settings.cognate_from))
    chances = chances * (chances >= _GUESS_FROM)
    return seed_table(chances, new, target, first=len(source.words) + 1)


class _Lexicon:
    """Options that are given as strings. Target words get new ids where they need them."""

    def __init__(self, source: Vocabulary, target: Vocabulary) -> None:
        self.targets = [*target.words, ""]
        self._sources = {word: row for row, word in enumerate(source.words)}
        self._ids = {word: row for row, word in enumerate(self.targets)}
        self._common, self._unlisted, self._policy = source.size, len(target.words), target.policy

    def _table(self, pairs: Sequence[tuple[str, Sequence[str]]]) -> PhraseTable:
        phrases = np.full((len(pairs), LONGEST), -1, np.int32)
        for row, (_, words) in enumerate(pairs):
            for place, word in enumerate(words[:LONGEST]):
                if word not in self._ids:
                    self._ids[word] = len(self.targets)
                    self.targets.append(word)
                phrases[row, place] = self._ids[word]
        sources = np.array([self._sources[word] for word, _ in pairs], np.int64)
        return word_table(sources, phrases, np.ones(len(pairs)), np.ones(len(pairs)))

    def copies(self, words: Sequence[str]) -> PhraseTable:
        table = self._table([(word, [word]) for word in words])
        is_common = table.sources[:, :1] < self._common
        table.features[:, ::2] = np.log(np.where(is_common, _COMMON_COPY_CHANCE, _COPY_CHANCE))
        return table

    def obeying(self, table: PhraseTable, answers: dict[str, dict[str, bool]]) -> PhraseTable:
        """With the pairs that the user has called right, and without the wrong ones."""
        right, wrong = (
            self._table(
                [
                    (word, self._policy.tokenise(answer))
                    for word, given in answers.items()
                    for answer in given
                    if given[answer] == verdict and (verdict or answer != word)
                ]
            )
            for verdict in (True, False)
        )
        is_wrong = np.isin(keys(np.hstack(table[:2])), keys(np.hstack(wrong[:2])))
        # The language model would never choose words that it lacks, so those get no rival.
        is_wrong |= np.isin(
            keys(table.sources), keys(right.sources[right.targets.max(1) > self._unlisted])
        )
        return joined(table.where(~is_wrong & (table.targets != self._unlisted).all(axis=1)), right)
