"""The token cache on disk.

languages.json              the languages, in order
<language>/tokens.bin       int32 word ids
<language>/offsets.bin      int64 sentence boundaries
<language>/counts.bin       int64, one for each word
<language>/words.txt        a word on each line, by id
<language>/parallel.npz     the ids and the boundaries of the parallel lines, if there are any
<language>/corpus.json      sizes, the text policy, and what the tokens were made from
"""

import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.corpus.tokenising import TokenisedBlock
from mlm_clwe.corpus.vocabulary import Ranking, WordCounter
from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import (
    PathLike,
    atomic_write,
    read_json,
    read_lines,
    reading_stored,
    write_json,
)
from mlm_clwe.text.languages import language_codes
from mlm_clwe.text.policy import TextPolicy

CACHE_VERSION = 2
LANGUAGES_FILE = "languages.json"

_PARALLEL_FILE = "parallel.npz"
_TOKENS_AT_ONCE = 1 << 21


@dataclass(frozen=True)
class Record:
    """The content of `corpus.json`."""

    digest: str
    options: dict[str, Any]
    kept: list[str]
    policy: dict[str, Any]
    tokens: int
    sentences: int
    words: int
    size: int
    others: list[str] = field(default_factory=list)
    """The digests of the texts whose languages were left out of this one."""
    revision: str = ""
    """Of a dataset from the Hub."""
    parallel: str = ""
    """The digest of the parallel files, if the language has one."""
    version: int = CACHE_VERSION


def write_tokens(folder: Path, blocks: Iterable[TokenisedBlock], counter: WordCounter) -> int:
    """Stream provisional ids and sentence boundaries to disk; return the number of sentences."""
    end = sentences = 0
    with (
        atomic_write(folder / "tokens.bin", "wb") as tokens,
        atomic_write(folder / "offsets.bin", "wb") as offsets,
    ):
        offsets.write(np.zeros(1, np.int64))
        for block in blocks:
            tokens.write(counter.add(block))
            offsets.write(end + np.cumsum(block.lengths, dtype=np.int64))
            end += len(block.tokens)
            sentences += len(block.lengths)
    return sentences


def finish_language(folder: Path, ranking: Ranking, record: Record) -> None:
    """Turn the provisional ids into final ones, in place, and write the rest."""
    with (folder / "tokens.bin").open("r+b") as tokens:
        while chunk := tokens.read(4 * _TOKENS_AT_ONCE):
            tokens.seek(-len(chunk), os.SEEK_CUR)
            tokens.write(ranking.final_ids[np.frombuffer(chunk, np.int32)].data)
        tokens.flush()
        os.fsync(tokens.fileno())  # provisional ids that outlived a crash would look valid
    with atomic_write(folder / "counts.bin", "wb") as file:
        file.write(ranking.counts)
    with atomic_write(folder / "words.txt") as file:
        file.write("\n".join(ranking.words) + "\n")
    write_json(folder / "corpus.json", asdict(record))


def write_parallel(folder: Path, lines: Corpus) -> None:
    with atomic_write(folder / _PARALLEL_FILE, "wb") as file:
        np.savez(file, tokens=lines.tokens, offsets=lines.offsets)


def read_record(folder: Path) -> Record:
    path = folder / "corpus.json"
    values = read_json(path)
    version = values.get("version") if isinstance(values, dict) else None
    if version not in (None, 1, CACHE_VERSION):
        raise ClweError(
            f"{path}: the tokens have format {version}, "
            f"and this version of mlm-clwe reads up to format {CACHE_VERSION}"
        )
    try:
        if version == 1:
            values["options"] |= {"keep_lines": "all"}
        return Record(**values)
    except (TypeError, KeyError):
        raise _damaged(path) from None


def stored_languages(folder: PathLike) -> list[str]:
    path = Path(folder, LANGUAGES_FILE)
    if not path.is_file():
        raise ClweError(f"{folder}: holds no prepared corpora; run `mlm-clwe prepare` or `train`")
    if not isinstance(languages := read_json(path), list):
        raise _damaged(path)
    return language_codes(languages)


def load_corpus(folder: Path) -> Corpus:
    """Map one language's tokens into memory."""
    record = read_record(folder)
    words = list(read_lines(folder / "words.txt"))
    if len(words) != record.words:
        raise _damaged(folder / "words.txt")
    corpus = Corpus(
        language=folder.name,
        words=words,
        counts=np.array(_map(folder / "counts.bin", np.int64, record.words)),
        size=record.size,
        tokens=_map(folder / "tokens.bin", np.int32, record.tokens),
        offsets=_map(folder / "offsets.bin", np.int64, record.sentences + 1),
        policy=TextPolicy.from_dict(record.policy),
    )
    if not record.parallel:
        return corpus
    with reading_stored(folder / _PARALLEL_FILE), np.load(folder / _PARALLEL_FILE) as arrays:
        lines = replace(corpus, tokens=arrays["tokens"], offsets=arrays["offsets"])
    return replace(corpus, parallel=lines)


def load_corpora(folder: PathLike) -> list[Corpus]:
    return [load_corpus(Path(folder, language)) for language in stored_languages(folder)]


def _map(path: Path, dtype: type[np.integer], length: int) -> np.ndarray:
    if not path.is_file() or path.stat().st_size != length * np.dtype(dtype).itemsize:
        raise _damaged(path)
    return np.memmap(path, dtype, mode="r")


def _damaged(path: Path) -> ClweError:
    return ClweError(f"{path}: damaged or missing; prepare the corpora again")
