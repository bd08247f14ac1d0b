"""A run folder under way: what it holds, who may write to it, and with which settings."""

import logging
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from mlm_clwe.config import Config, Values
from mlm_clwe.corpus.cache import LANGUAGES_FILE, load_corpus
from mlm_clwe.corpus.corpus import Corpus, Vocabulary
from mlm_clwe.corpus.known_pairs import match_with_hub, read_known
from mlm_clwe.corpus.prepare import Estimate, check_sources, check_unchanged
from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import check_new_folder, read_json, write_json
from mlm_clwe.io.lexicon import Lexicon, NoPairFound
from mlm_clwe.run.layout import ANCHORS, CHECKPOINT, CONFIG, KNOWN, PATHS, SUMMARY, TOKENS
from mlm_clwe.run.stored_config import CLASS_SETTINGS, read_config, save_config
from mlm_clwe.text.languages import language_codes

logger = logging.getLogger(__name__)

# For each language, rows of a hub word, an own word and, if the dictionary doubts it, a chance.
KnownPairs = dict[str, list[list[Any]]]
_LOCK, _PARTIAL = ".lock", ".*.partial"

# Prefixes of setting names. The text and the dictionaries are compared by content instead.
_MAY_CHANGE = (
    "out",
    "data.",
    "corpus.workers",
    "corpus.max_unmatched",
    "corpus.dictionary_encoding",
    "training.checkpoint_minutes",
    "training.cuda_graphs",
    "trainer.",
)
_FIXED_BY_PREPARE = ("seed", "stages.anchors", "corpus.", "anchors.", "parallel.")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other commands from writing to the run, and clear what a killed one left half done."""
    try:
        lock = FileLock(folder / _LOCK).acquire(blocking=False)
    except Timeout:
        raise ClweError(f"{folder}: another process is working on this run") from None
    with lock:
        for path in [*folder.glob(_PARTIAL), *(folder / CHECKPOINT.parent).glob(_PARTIAL)]:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        yield


class CheckedInputs(NamedTuple):
    sizes: dict[str, Estimate]
    known: KnownPairs


def check_inputs(config: Config) -> CheckedInputs:
    """The quick checks, which write nothing."""
    languages = language_codes(config.languages)
    if len(languages) < 2:
        raise ClweError("give the text of two languages or more, such as en=en.txt de=de.txt")
    if unknown := config.data.dictionaries.keys() - set(languages[1:]):
        raise ClweError(
            f"a dictionary pairs {languages[0]} with {' or '.join(languages[1:])}, "
            f"not with {min(unknown)}"
        )
    data, tokens = config.data, Path(config.out, TOKENS)
    sizes = check_sources(data.corpora, config.corpus, tokens, parallel=data.parallel)
    lexicons = read_dictionaries(config, [each.start for each in sizes.values()])
    if not Path(config.out, ANCHORS).exists():  # or else they have met the whole text already
        check_dictionaries(lexicons, list(sizes.values()))
    known = {
        name: [
            [*pair, each.chances[pair]] if pair in each.chances else [*pair] for pair in each.pairs
        ]
        for name, each in lexicons.items()
    }
    return CheckedInputs(sizes, known)


def check_dictionaries(lexicons: Mapping[str, Lexicon], sizes: Sequence[Estimate]) -> None:
    """The checks that they will meet later, on the start of each corpus."""
    try:
        match_with_hub(lexicons, [each.start for each in sizes])
    except NoPairFound as error:
        if all(each.start.counts.sum() >= each.tokens for each in sizes):
            raise
        logger.warning("Going by the start of the texts, %s", error)


def read_dictionaries(config: Config, vocabularies: Sequence[Vocabulary]) -> dict[str, Lexicon]:
    """The hub's vocabulary comes first."""
    if config.data.dictionaries and not config.stages.anchors:
        raise ClweError("a dictionary enters through the anchors; set stages.anchors=true")
    encoding, hub = config.corpus.dictionary_encoding, vocabularies[0].language
    return {
        language: read_known(path, encoding, hub, language, lambda: vocabularies)
        for language, path in config.data.dictionaries.items()
    }


def check_free(folder: Path) -> None:
    """Refuse a folder in use. The tokens of a start that failed are only a cache."""
    if (folder / CONFIG).is_file():
        raise ClweError(f"{folder}: holds a run; go on with --resume, or name a new folder")
    if not folder.is_dir() or not all(
        path.name in (TOKENS, _LOCK) or path.match(_PARTIAL) for path in folder.iterdir()
    ):
        check_new_folder(folder)


def claim(config: Config, known: KnownPairs) -> None:
    """Make the folder this run's: a free one, or one whose work so far agrees with `config`."""
    folder = config.folder
    is_new = not (folder / CONFIG).is_file()
    if is_new:
        check_free(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder):
        if is_new:
            (folder / TOKENS / LANGUAGES_FILE).unlink(missing_ok=True)
        else:
            _check_same_run(config, known)
        save_config(config)
        if known:
            write_json(folder / KNOWN, known)


def release(folder: Path) -> None:
    """Undo `claim`, so that the same command works once its input is mended."""
    (folder / KNOWN).unlink(missing_ok=True)
    (folder / CONFIG).unlink()
    (folder / PATHS).unlink(missing_ok=True)


def stored_corpus(folder: Path, language: str) -> Corpus | None:
    """A language that came from a vector file has no text."""
    path = folder / TOKENS / language
    return load_corpus(path) if path.is_dir() else None


def known_pairs(config: Config) -> dict[str, Lexicon]:
    lexicons = {}
    for language, path in config.data.dictionaries.items():
        rows = read_json(config.folder / KNOWN)[language]
        chances = {(row[0], row[1]): row[2] for row in rows if row[2:]}
        lexicons[language] = Lexicon([row[:2] for row in rows], path, chances=chances)
    return lexicons


def changed_settings(before: Values, now: Values, among: tuple[str, ...] = ("",)) -> list[str]:
    """In words, the changes that work done so far does not allow."""
    names = [*before, *(name for name in now if name.startswith(CLASS_SETTINGS))]
    return [
        f"{name} was {before.get(name)} and is now {now.get(name)}"
        for name in dict.fromkeys(names)
        if name.startswith(among)
        and not name.startswith(_MAY_CHANGE)
        and (before.get(name) or None) != (now.get(name) or None)
    ]


def _check_same_run(config: Config, known: KnownPairs) -> None:
    folder, earlier = config.folder, read_config(config.folder)
    is_trained = (folder / CHECKPOINT).exists() or (folder / SUMMARY).exists()
    before = earlier.values()
    # A class that the run was prepared with is not carried over, so it must be named again.
    named = (name for name in before if name.startswith(CLASS_SETTINGS) and before[name])
    fixed = ("",) if is_trained else (*_FIXED_BY_PREPARE, *named)
    changes = changed_settings(before, config.values(), fixed)
    if config.languages != earlier.languages:
        changes.append(f"the languages were {', '.join(earlier.languages)}")
    if config.data.dictionaries.keys() != earlier.data.dictionaries.keys() or (
        (folder / KNOWN).exists() and read_json(folder / KNOWN) != known
    ):
        changes.append("the pairs of --dictionary differ")
    if changes:
        raise ClweError(f"{folder}: cannot go on, as {'; '.join(changes)}; or name a new folder")
    check_unchanged(config.data.corpora, config.corpus, folder / TOKENS, config.data.parallel)
