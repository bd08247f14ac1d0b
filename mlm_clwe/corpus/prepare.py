"""From sources to `Corpus` objects: check them, tokenise them once, and notice any change."""

import logging
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from filelock import FileLock
from tqdm import tqdm

from mlm_clwe.corpus import cache
from mlm_clwe.corpus.cleaning import Text, open_texts
from mlm_clwe.corpus.corpus import Corpus, Vocabulary
from mlm_clwe.corpus.parallel import ParallelText
from mlm_clwe.corpus.settings import CorpusSettings
from mlm_clwe.corpus.sources import Source, content_digest, find_files
from mlm_clwe.corpus.tokenising import TokenisedBlock
from mlm_clwe.corpus.vocabulary import WordCounter, check_large_enough, log_omissions
from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import PathLike, atomic_folder, write_json
from mlm_clwe.text.languages import language_codes

logger = logging.getLogger(__name__)

# Heaps' law, for the words that pass a minimum count.
_FEW_LINES = 10_000  # a New Testament has fewer
_VOCABULARY_GROWTH = 0.65


@dataclass(frozen=True)
class Estimate:
    """A corpus's size: exact below four million characters, otherwise scaled up from its start."""

    bytes: int
    tokens: int
    sentences: int
    vocabulary: int
    start: Vocabulary
    """Every word of the part that was read."""
    notes: list[str]
    """How that part was read, and what was left out of it."""


def check_sources(
    sources: Mapping[str, PathLike],
    settings: CorpusSettings,
    folder: PathLike | None = None,
    beside: Sequence[Corpus] = (),
    parallel: Mapping[str, PathLike] | None = None,
) -> dict[str, Estimate]:
    """Refuse bad input and estimate each corpus's size, reading only its start.

    The arguments are those that `prepare_corpora` will get.
    """
    resolved, lines = _resolve(sources, settings, folder, parallel, beside)
    lines.check()
    texts = open_texts(resolved, lines, beside, quick=True)
    return {text.source.language: _estimate(text) for text in texts}


def prepare_corpora(
    sources: Mapping[str, PathLike],
    settings: CorpusSettings,
    folder: PathLike,
    keep: Mapping[str, Collection[str]] | None = None,
    beside: Sequence[Corpus] = (),
    parallel: Mapping[str, PathLike] | None = None,
) -> list[Corpus]:
    """Tokenise each language into `folder`, unless it holds the same text with the same settings.

    The words of `keep` that occur in a corpus enter its vocabulary however rare they are.
    `beside` holds further languages of the run, whose sentences are left out too.
    `parallel` names texts that translate each other. They are part of their languages' text.
    """
    resolved, lines = _resolve(sources, settings, folder, parallel, beside)
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    digests = [content_digest(source.files) for source in resolved]
    corpora = []
    texts: list[Text] = []
    with FileLock(folder / ".lock"):
        for leftover in folder.glob(".*.partial"):  # of a preparation that was killed
            shutil.rmtree(leftover, ignore_errors=True)
        for number, source in enumerate(resolved):
            origin = {
                "digest": digests[number],
                "others": digests[:number] + digests[number + 1 :],
                "parallel": lines.digest(source.language),
                "options": source.options,
                "kept": sorted(set((keep or {}).get(source.language, ()))),
            }
            place = folder / source.language
            if not (corpus := _cached(place, origin)):
                texts = texts or open_texts(resolved, lines, beside)
                corpus = _prepare(texts[number], origin, place, settings.workers)
            corpora.append(corpus)
        write_json(folder / cache.LANGUAGES_FILE, [corpus.language for corpus in corpora])
    return corpora


def read_corpora(
    sources: Mapping[str, PathLike],
    settings: CorpusSettings | None = None,
    parallel: Mapping[str, PathLike] | None = None,
) -> list[Corpus]:
    """Tokenise each language's text into memory. The first language is the hub.

    `parallel` names texts that translate each other, for all the languages or some.
    """
    settings = settings or CorpusSettings()
    ParallelText.of(parallel, settings).check()
    with TemporaryDirectory() as folder:
        return [
            replace(each, tokens=np.array(each.tokens), offsets=np.array(each.offsets))
            for each in prepare_corpora(sources, settings, folder, parallel=parallel)
        ]


def check_unchanged(
    sources: Mapping[str, PathLike],
    settings: CorpusSettings,
    folder: PathLike,
    parallel: Mapping[str, PathLike] | None = None,
) -> None:
    """Refuse, by name, any language, text or setting other than those prepared in `folder`."""
    resolved, lines = _resolve(sources, settings, folder, parallel)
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
        if lines.digest(source.language) != record.parallel:
            raise ClweError(
                f"{folder}: {source.language} was prepared with "
                f"{'other' if record.parallel else 'no'} parallel lines"
            )


def _resolve(
    sources: Mapping[str, PathLike],
    settings: CorpusSettings,
    folder: PathLike | None,
    parallel: Mapping[str, PathLike] | None,
    beside: Sequence[Corpus] = (),
) -> tuple[list[Source], ParallelText]:
    """A language whose only text is its parallel lines gets a source without files."""
    languages = language_codes(sources)
    settings.check_languages(language_codes({**sources, **(parallel or {})}))
    lines = ParallelText.of(parallel, settings)
    resolved = [
        Source(language, name, find_files(name, _revision(folder, language)), settings.of(language))
        for language, name in zip(languages, sources.values(), strict=True)
    ]
    cleaned = (source for source in resolved if source.options["keep_lines"] == "clean")
    for first, second in combinations(cleaned, 2):
        is_same_column = first.options["text_column"] == second.options["text_column"]
        if first.files == second.files and is_same_column:
            raise ClweError(
                f"{first.name}: is given for both {first.language} and {second.language}; "
                "give each language a text of its own"
            )
    taken = {*languages, *(corpus.language for corpus in beside)}
    for language, source in lines.sources.items():
        if language not in taken:
            options = settings.of(language, len(lines.lines[language]) <= _FEW_LINES)
            resolved.append(replace(source, files=[], options=options))
    return resolved, lines


def _revision(folder: PathLike | None, language: str) -> str:
    """A run goes on with the text that it started with, though the Hub may have a newer one."""
    with suppress(ClweError):  # not prepared yet
        return cache.read_record(Path(folder, language)).revision if folder else ""
    return ""


def _estimate(text: Text) -> Estimate:
    source, policy, counter, blocks = text.source, text.policy, WordCounter(), text.start()
    for block in blocks:
        counter.add(block)
    ranking = counter.rank(source.options)
    scale = sum(len(b.tokens) / b.share_read for b in blocks) / max(ranking.tokens, 1) or 1
    if scale == 1:
        check_large_enough(ranking, source.name, source.options, text.notes())
    return Estimate(
        bytes=sum(file.stat().st_size for file in source.files),
        tokens=round(ranking.tokens * scale),
        sentences=round(sum(len(block.lengths) / block.share_read for block in blocks)),
        vocabulary=min(
            round(ranking.size * scale**_VOCABULARY_GROWTH), source.options["max_vocab"]
        ),
        start=Vocabulary(
            source.language, ranking.words, ranking.counts, len(ranking.words), policy=policy
        ),
        notes=[note + " (in the start of the text)" * (scale > 1) for note in text.notes()],
    )


def _cached(folder: Path, origin: Mapping[str, Any]) -> Corpus | None:
    try:
        record = cache.read_record(folder)
        if all(getattr(record, name) == value for name, value in origin.items()):
            return cache.load_corpus(folder)
    except ClweError:  # absent or damaged
        if folder.exists() and not (folder / "corpus.json").exists():
            raise ClweError(f"{folder}: holds something other than prepared tokens") from None
    return None


def _prepare(text: Text, origin: Mapping[str, Any], folder: Path, workers: int) -> Corpus:
    source, policy, counter = text.source, text.policy, WordCounter()
    with atomic_folder(folder) as draft:
        blocks = _with_progress(text.whole(workers), source.language)
        sentences = cache.write_tokens(draft, blocks, counter)
        ranking = counter.rank(source.options, {policy.normalise(word) for word in origin["kept"]})
        check_large_enough(ranking, source.name, source.options, text.notes())
        record = cache.Record(
            **origin,
            revision=source.revision,
            policy=policy.to_dict(),
            tokens=ranking.tokens,
            sentences=sentences,
            words=len(ranking.words),
            size=ranking.size,
        )
        cache.finish_language(draft, ranking, record)
        if record.parallel:
            words = Vocabulary(source.language, ranking.words, ranking.counts, ranking.size)
            cache.write_parallel(draft, words.encode(list(map(policy.tokenise, text.lines))))
    for note in text.notes():
        logger.info(note)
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
