"""One language's text as sentences, without markup, repeats and the other languages."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, product

import numpy as np

from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.corpus.foreign import OtherLanguage
from mlm_clwe.corpus.omissions import Omissions, quote
from mlm_clwe.corpus.parallel import ParallelText
from mlm_clwe.corpus.prose import ProseCheck, refuse_as_not_prose
from mlm_clwe.corpus.reading import Block, CorpusReader
from mlm_clwe.corpus.repeats import Repeats, followed_by_new, sentence_keys
from mlm_clwe.corpus.segmenter import choose_policy
from mlm_clwe.corpus.sources import Source
from mlm_clwe.corpus.tokenising import TokenisedBlock, tokenise_block, tokenise_blocks
from mlm_clwe.errors import ClweError

_SAMPLE_TOKENS = 800_000  # about as many as a block holds
_MAX_SHARED, _MAX_HALVES = 0.5, 0.15  # of a sample's sentences


class Text:
    """A source whose start has been read, checked and tokenised. The rest can be read once.

    Its parallel lines come last, less those that it holds already. They may be all that it has.
    """

    def __init__(self, source: Source, parallel: ParallelText, quick: bool = False) -> None:
        options = source.options
        self.source, self.is_cleaned = source, options["keep_lines"] == "clean"
        self._omissions = Omissions()
        prose = ProseCheck(
            self._omissions, options["letters"], options["tokeniser"] == "whitespace"
        )
        own = parallel.sources.get(source.language)
        self._lines_name = own and own.name
        self.lines = parallel.texts(source.language, self._omissions) if own else []
        lines = Block(self.lines, 1.0)
        reader = CorpusReader(source, prose if self.is_cleaned else None)
        self._rest = reader.blocks() if source.files else iter([lines])
        start = next(self._rest)
        self.policy = choose_policy(source.language, options, "\n".join(start.lines), quick)
        self._start = self.sample = tokenise_block(start, self.policy)
        self._more = tokenise_block(lines, self.policy) if own and source.files else None
        if self.is_cleaned:
            self.sample = self.sample.without(Repeats().find(self.sample))
        self._others: dict[str, OtherLanguage] = {}

    def compare(self, language: str, sample: TokenisedBlock) -> None:
        """Learn to tell another language from this one, and refuse a text that is partly or
        wholly the other's."""
        own, other = self.sample, OtherLanguage(self.sample, sample)
        self._others[language] = other
        keys, theirs = sentence_keys(own)[~other.find(own)], sentence_keys(sample)
        if np.isin(keys, theirs).sum() > _MAX_SHARED * len(keys):
            # The other text may merely include this one, which is then left out of it.
            theirs = theirs[~OtherLanguage(sample, own).find(sample)]
            if (shared := np.isin(keys, theirs).mean()) > _MAX_SHARED:
                raise ClweError(
                    f"{self.source.name}: {shared:.0%} of the {self.source.language} text is "
                    f"also the {language} text; give each language a text of its own"
                )
        if self._more and other.find(self._more).mean() > _MAX_SHARED:
            raise ClweError(
                f"{self._lines_name}: is given as {self.source.language}, but its lines are in "
                f"{language}; are the parallel files swapped?"
            )
        if (halves := other.find_halves(own)).sum() > _MAX_HALVES * len(halves):
            cause = f"{halves.mean():.0%} of the lines are half in {language}"
            refuse_as_not_prose(self.source.name, cause, _first(own, halves))

    def start(self) -> list[TokenisedBlock]:
        """The first block, and then any parallel lines."""
        return list(self._clean([self._start]))

    def whole(self, workers: int) -> Iterator[TokenisedBlock]:
        return self._clean(chain([self._start], tokenise_blocks(self._rest, self.policy, workers)))

    def notes(self) -> list[str]:
        """How the text was read, and what has been left out so far."""
        policy = self.policy
        choices = {
            "written without spaces, so segmented with sentencepiece": policy.segmenter,
            f"{policy.separators} separates words, as a space does": policy.separators,
            "the apostrophe is a letter here, so words keep it": policy.apostrophes,
        }
        notes = [note for note in choices if choices[note]] + self._omissions.describe()
        return [f"{self.source.language}: {note}" for note in notes]

    def _clean(self, blocks: Iterable[TokenisedBlock]) -> Iterator[TokenisedBlock]:
        finders = {f"sentences in {name}": other.find for name, other in self._others.items()}
        if self.is_cleaned:
            finders["repeats of earlier sentences"] = Repeats().find
        for block in followed_by_new(blocks, self._more) if self._more else blocks:
            for kind, find in finders.items():
                if (found := find(block)).any():
                    self._omissions.add(kind, int(found.sum()), _first(block, found))
                    block = block.without(found)
            yield block


def open_texts(
    sources: Sequence[Source],
    parallel: ParallelText,
    beside: Sequence[Corpus] = (),
    quick: bool = False,
) -> list[Text]:
    """Check the start of each source, alone and against the others and those of `beside`."""
    texts = [Text(source, parallel, quick) for source in sources]
    samples = {text.source.language: text.sample for text in texts}
    for corpus in beside:
        samples[corpus.language] = _as_block(corpus.sample(_SAMPLE_TOKENS))
    for text, language in product(texts, samples):
        if text.is_cleaned and language != text.source.language:
            text.compare(language, samples[language])
    return texts


def with_lines(corpus: Corpus, parallel: ParallelText, max_tokens: int) -> Corpus:
    """A prepared corpus with other parallel lines. Its vocabulary stays as it is.

    They join its text too, unless that has over `max_tokens` and would hardly notice.
    """
    texts = parallel.texts(corpus.language, Omissions())
    lines = list(map(corpus.policy.tokenise, texts))
    listed = set(corpus.words)
    new = Counter(word for line in lines for word in line if word not in listed)
    counts = np.r_[corpus.counts, np.fromiter(new.values(), np.int64)]
    wider = replace(corpus, words=[*corpus.words, *new], counts=counts)
    if len(corpus.tokens) > max_tokens:  # its unlisted words' id must then stay the last
        return replace(corpus, parallel=corpus.encode(lines))
    *_, more = followed_by_new([_as_block(corpus)], tokenise_block(Block(texts, 1), corpus.policy))
    tokens = np.where(corpus.tokens < len(corpus.words), corpus.tokens, len(wider.words))
    return replace(
        wider,
        tokens=np.r_[tokens, wider.encode([more.words]).tokens[more.tokens]],
        offsets=np.r_[corpus.offsets, len(tokens) + more.lengths.cumsum()],
        parallel=wider.encode(lines),
    )


def _as_block(corpus: Corpus) -> TokenisedBlock:
    return TokenisedBlock([*corpus.words, " "], corpus.tokens, np.diff(corpus.offsets), 1.0)


def _first(block: TokenisedBlock, chosen: np.ndarray) -> str:
    sentence = chosen.argmax()
    start = block.lengths[:sentence].sum()
    tokens = block.tokens[start : start + block.lengths[sentence]]
    return quote(" ".join(block.words[token] for token in tokens))
