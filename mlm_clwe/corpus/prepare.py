"""From sources to `Corpus` objects: check them, tokenise them once, and notice any change."""

import logging
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, combinations, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from filelock import FileLock
from tqdm import tqdm

from mlm_clwe.corpus import cache
from mlm_clwe.corpus.corpus import Corpus, Vocabulary
from mlm_clwe.corpus.reading import Block, CorpusReader
from mlm_clwe.corpus.segmenter import choose_policy
from mlm_clwe.corpus.settings import CorpusSettings
from mlm_clwe.corpus.sources import content_digest, find_files
from mlm_clwe.corpus.tokenising import TokenisedBlock, tokenise_block, tokenise_blocks
from mlm_clwe.corpus.vocabulary import WordCounter, check_large_enough, log_omissions
from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import PathLike, atomic_folder, write_json
from mlm_clwe.text.languages import language_codes

logger = logging.getLogger(__name__)

_SAMPLE_BLOCKS = 2
_QUICK_SAMPLE_CHARACTERS = 100_000
# Heaps' law, for the words that pass a minimum count.
_VOCABULARY_GROWTH = 0.65


@dataclass(frozen=True)
class Estimate:
    """A corpus's size: exact below two million characters, otherwise scaled up from its start."""

    bytes: int
    tokens: int
    sentences: int
    vocabulary: int
    start: Vocabulary
    """Every word of the part that was read."""


@dataclass(frozen=True)
class _Source:
    language: str
    name: PathLike
    files: list[Path]
    options: dict[str, Any]

    def open(self) -> tuple[list[Block], Iterator[Block]]:
        """The first few blocks, as a sample, and the rest."""
        reader = CorpusReader(self.files, self.options["encoding"], self.options["text_column"])
        blocks = reader.blocks()
        return list(islice(blocks, _SAMPLE_BLOCKS)), blocks


def check_sources(sources: Mapping[str, PathLike], settings: CorpusSettings) -> dict[str, Estimate]:
    """Refuse bad input and estimate each corpus's size, reading only its start."""
    resolved = _resolve(sources, settings)
    for first, second in combinations(resolved, 2):
        if first.files == second.files and first.options == second.options:
            logger.warning(
                f"{first.language} and {second.language} are both read from {first.name}"
            )
    return {source.language: _estimate(source) for source in resolved}


def prepare_corpora(
    sources: Mapping[str, PathLike],
    settings: CorpusSettings,
    folder: PathLike,
    keep: Mapping[str, Collection[str]] | None = None,
) -> list[Corpus]:
    """Tokenise each language into `folder`, unless it holds the same text with the same settings.

    The words of `keep` that occur in a corpus enter its vocabulary however rare they are.
    """
    resolved = _resolve(sources, settings)
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    corpora = []
    with FileLock(folder / ".lock"):
        for leftover in folder.glob(".*.partial"):  # of a preparation that was killed
            shutil.rmtree(leftover, ignore_errors=True)
        for source in resolved:
            kept = sorted(set((keep or {}).get(source.language, ())))
            corpora.append(_prepare(source, kept, folder / source.language, settings.workers))
        write_json(folder / cache.LANGUAGES_FILE, [corpus.language for corpus in corpora])
    return corpora


def read_corpora(
    sources: Mapping[str, PathLike], settings: CorpusSettings | None = None
) -> list[Corpus]:
    """Tokenise each language's text into memory. The first language is the hub."""
    with TemporaryDirectory() as folder:
        return [
            replace(each, tokens=np.array(each.tokens), offsets=np.array(each.offsets))
            for each in prepare_corpora(sources, settings or CorpusSettings(), folder)
        ]


def check_unchanged(
    sources: Mapping[str, PathLike], settings: CorpusSettings, folder: PathLike
) -> None:
    """Refuse, by name, any language, text or setting other than those prepared in `folder`."""
    resolved = _resolve(sources, settings)
    languages = [source.language for source in resolved]
    if Path(folder, cache.LANGUAGES_FILE).exists():
        stored = cache.stored_languages(folder)
        if stored != languages:
            raise ClweError(
                f"{folder}: prepared for {', '.join(stored)}, not {', '.join(languages)}"
            )
    for source in resolved:
        if not (prepared := Path(folder, source.language)).exists():
            continue
        record = cache.read_record(prepared)
        for name, value in source.options.items():
            if value != record.options.get(name):
                raise ClweError(
                    f"{folder}: {source.language} was prepared with {name} "
                    f"{record.options.get(name)!r}, not {value!r}"
                )
        if content_digest(source.files) != record.digest:
            raise ClweError(
                f"{source.name}: the {source.language} corpus has changed since it was "
                f"prepared in {folder}"
            )


def _resolve(sources: Mapping[str, PathLike], settings: CorpusSettings) -> list[_Source]:
    languages = language_codes(sources)
    settings.check_languages(languages)
    return [
        _Source(language, name, find_files(name), settings.of(language))
        for language, name in zip(languages, sources.values(), strict=True)
    ]


def _text(blocks: Iterable[Block]) -> str:
    return "\n".join(line for block in blocks for line in block.lines)


def _estimate(source: _Source) -> Estimate:
    sample, _ = source.open()
    start = _text(sample[:1])
    policy = choose_policy(source.language, source.options, start[:_QUICK_SAMPLE_CHARACTERS])
    first, counter = tokenise_block(sample[0], policy), WordCounter()
    counter.add(first)
    ranking = counter.rank(source.options)
    if len(sample) == 1:
        check_large_enough(ranking, source.name, source.options)
    scale = len(_text(sample)) / len(start) / sample[-1].share_read
    return Estimate(
        bytes=sum(file.stat().st_size for file in source.files),
        tokens=round(ranking.tokens * scale),
        sentences=round(len(first.lengths) * scale),
        vocabulary=min(
            round(ranking.size * scale**_VOCABULARY_GROWTH), source.options["max_vocab"]
        ),
        start=Vocabulary(
            source.language, ranking.words, ranking.counts, len(ranking.words), policy=policy
        ),
    )


def _prepare(source: _Source, kept: list[str], folder: Path, workers: int) -> Corpus:
    digest = content_digest(source.files)
    try:
        record = cache.read_record(folder)
        if (record.digest, record.options, record.kept) == (digest, source.options, kept):
            return cache.load_corpus(folder)
    except ClweError:  # absent or damaged
        if folder.exists() and not (folder / "corpus.json").exists():
            raise ClweError(f"{folder}: holds something other than prepared tokens") from None

    sample, rest = source.open()
    policy = choose_policy(source.language, source.options, _text(sample))
    if policy.segmenter:
        logger.info(f"{source.language}: written without spaces, so segmented with sentencepiece")
    blocks = tokenise_blocks(chain(sample, rest), policy, workers)
    counter = WordCounter()
    with atomic_folder(folder) as draft:
        sentences = cache.write_tokens(draft, _with_progress(blocks, source.language), counter)
        ranking = counter.rank(source.options, {policy.normalise(word) for word in kept})
        check_large_enough(ranking, source.name, source.options)
        record = cache.Record(
            digest=digest,
            options=source.options,
            kept=kept,
            policy=policy.to_dict(),
            tokens=ranking.tokens,
            sentences=sentences,
            words=len(ranking.words),
            size=ranking.size,
        )
        cache.finish_language(draft, ranking, record)
    logger.info(
        f"{source.language}: {sentences:,} sentences, {ranking.tokens:,} tokens, "
        f"a vocabulary of {ranking.size:,} words"
    )
    log_omissions(ranking, source.language)
    return cache.load_corpus(folder)


def _with_progress(blocks: Iterable[TokenisedBlock], language: str) -> Iterator[TokenisedBlock]:
    layout = f"Tokenising {language} {{percentage:3.0f}}%|{{bar}}| {{elapsed}}<{{remaining}}"
    with tqdm(total=1000, bar_format=layout, delay=2, leave=False, disable=None) as bar:
        for block in blocks:
            yield block
            bar.update(round(1000 * block.share_read) - bar.n)
