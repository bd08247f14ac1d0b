"""Streaming a corpus's files as blocks of lines, whatever their format."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple

from mlm_clwe.corpus.prose import ProseCheck
from mlm_clwe.corpus.scripture import read_verses
from mlm_clwe.corpus.sources import SCRIPTURE, Source, file_format
from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import decode_lines, format_suffix, open_binary

BLOCK_CHARACTERS = 4_000_000
# A longer line is cut at white space, so that no task holds more than a block's worth of words.
MAX_UNBROKEN_CHARACTERS = 1_000_000

_UNITS = {"Parquet": "row", "Arrow": "row", "subtitles": "cue"} | dict.fromkeys(SCRIPTURE, "verse")
_ARROW_FILE_START = b"ARROW1"
_LINE_END = re.compile(r"\r\n?|\n")
_UP_TO_LAST_BREAK = re.compile(r".*[\s。！？]", re.DOTALL)


@dataclass(frozen=True)
class Block:
    """About `BLOCK_CHARACTERS` of text. The same text gives the same blocks in any format."""

    lines: list[str]
    share_read: float  # of the whole corpus, this block included; approximate until it is 1


class Line(NamedTuple):
    text: str
    unit: str  # as "a.txt, line"
    number: int | str

    @property
    def place(self) -> str:
        return f"{self.unit} {self.number}"


class CorpusReader:
    def __init__(self, source: Source, prose: ProseCheck | None) -> None:
        self._source, self._files, self._prose = source, source.files, prose
        self._encoding, self._column = source.options["encoding"], source.options["text_column"]
        self._rows_read = 0.0  # as a share of the current Parquet file

    def blocks(self) -> Iterator[Block]:
        sizes = [path.stat().st_size for path in self._files]
        lines: list[str] = []
        characters = bytes_before = 0
        for path, size in zip(self._files, sizes, strict=True):
            with open_binary(path) as file:
                for line in self._lines(file, path):
                    if characters >= BLOCK_CHARACTERS:
                        # The descriptor's position counts compressed bytes, as `sizes` does.
                        position = self._rows_read * size or os.lseek(file.fileno(), 0, os.SEEK_CUR)
                        yield self._block(lines, (bytes_before + position) / (sum(sizes) + 1))
                        lines, characters = [], 0
                    lines.append(line)
                    characters += len(line)
            bytes_before += size
        if not lines and file_format(self._files[0]) in SCRIPTURE:
            raise ClweError(f"{self._source.name}: holds no verses, and only those are read")
        yield self._block(lines, 1.0)

    def every_line(self) -> Iterator[Line]:
        """Each line, row or cue as it stands, the empty ones too."""
        for path in self._files:
            with open_binary(path) as file:
                unit = _unit(path)
                for number, text in enumerate(self._texts(file, path), 1):
                    yield Line(" ".join(_LINE_END.split(text)), unit, number)

    def _block(self, lines: list[str], share_read: float) -> Block:
        if self._prose:
            self._prose.check()
        return Block(lines, share_read)

    def _lines(self, file: IO[bytes], path: Path) -> Iterator[str]:
        """The lines of prose, the longest of them in parts."""
        form, prose, unit = file_format(path), self._prose, _unit(path)
        for number, text in enumerate(self._texts(file, path), 1):
            for line in [text] if form == "plain text" else _LINE_END.split(text):
                for part in _cut(line) if len(line) > MAX_UNBROKEN_CHARACTERS else [line]:
                    if part.strip() and (not prose or prose.admits(part, unit, number)):
                        yield part

    def _texts(self, file: IO[bytes], path: Path) -> Iterable[str]:
        form = file_format(path)
        if form == "plain text":
            return decode_lines(file, path, self._encoding)
        if form in SCRIPTURE:
            return (verse.text for verse in read_verses(path, self._encoding))
        if form == "subtitles":
            return self._subtitles(file, path)
        return (self._json_texts if form == "JSON Lines" else self._table_texts)(file, path)

    def _subtitles(self, file: IO[bytes], path: Path) -> list[str]:
        import pysubs2

        text = "\n".join(decode_lines(file, path, self._encoding))
        try:
            cues = pysubs2.SSAFile.from_string(text, format_suffix(path).removeprefix("."))
        except (pysubs2.Pysubs2Error, ValueError, LookupError) as error:
            raise ClweError(f"{path}: not readable subtitles ({error})") from None
        if not cues:
            raise ClweError(f"{path}: holds no subtitles; if it is plain text, name it .txt")
        return [" ".join(cue.plaintext.split()) if cue.is_text else "" for cue in cues]

    def _json_texts(self, file: IO[bytes], path: Path) -> Iterator[str]:
        for number, line in enumerate(decode_lines(file, path, self._encoding), 1):
            try:
                record = json.loads(line) if line.strip() else {self._column: ""}
            except (ValueError, RecursionError):
                record = None
            place = f"{path}, line {number}"
            if not isinstance(record, dict):
                raise ClweError(f"{place}: not a JSON object; JSON Lines has one on each line")
            self._check_column(record, place)
            yield self._as_text(record[self._column], place)

    def _table_texts(self, file: IO[bytes], path: Path) -> Iterator[str]:
        import pyarrow

        form = file_format(path)
        try:
            for batch in self._batches(file, path):
                for value in batch.column(self._column).to_pylist():
                    yield self._as_text(value, path)
        except (pyarrow.ArrowException, OSError, UnicodeError) as error:
            cause = " ".join(str(error).split())
            raise ClweError(f"{path}: not a readable {form} file ({cause})") from None

    def _batches(self, file: IO[bytes], path: Path) -> Iterator[Any]:
        from pyarrow import ipc, parquet

        if file_format(path) == "Arrow":
            is_stream = file.read(len(_ARROW_FILE_START)) != _ARROW_FILE_START
            file.seek(0)
            arrow = ipc.open_stream(file) if is_stream else ipc.open_file(file)
            self._check_column(arrow.schema.names, path)
            batches = arrow if is_stream else map(arrow.get_batch, range(arrow.num_record_batches))
            for batch in batches:
                batch.validate(full=True)  # the reader trusts the offsets that it reads
                yield batch
            return
        table = parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        self._check_column(table.schema_arrow.names, path)
        rows = 0
        for batch in table.iter_batches(256, columns=[self._column], use_threads=False):
            rows += len(batch)
            self._rows_read = rows / max(rows, table.metadata.num_rows, 1)
            yield batch

    def _check_column(self, names: Iterable[str], place: object) -> None:
        if self._column not in names:
            raise ClweError(
                f"{place}: no column {self._column!r}, only {list(names)[:12]}; "
                "name the one with the text with --text-column"
            )

    def _as_text(self, value: object, place: object) -> str:
        if isinstance(value, str | None):
            return (value or "").replace("\0", " ")
        raise ClweError(
            f"{place}: the column {self._column!r} holds {type(value).__name__} values, not text"
        )


def _unit(path: Path) -> str:
    return f"{path}, {_UNITS.get(file_format(path), 'line')}"


def _cut(line: str) -> Iterator[str]:
    """A stretch without any white space, such as an embedded image, is cut where it must be."""
    start = 0
    while len(line) - start > MAX_UNBROKEN_CHARACTERS:
        end = start + MAX_UNBROKEN_CHARACTERS
        if part := _UP_TO_LAST_BREAK.match(line, start, end):
            end = part.end()
        yield line[start:end]
        start = end
    yield line[start:]
