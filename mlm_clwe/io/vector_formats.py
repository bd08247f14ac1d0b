"""Parsers for vector files. Each yields blocks of words and their rows, as the file has them.

A word that is only a space, or that was cut inside a character, comes out empty.
"""

import codecs
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import format_suffix, open_binary, read_lines

MAX_DIMENSIONS = 16_384
MAX_ROWS = 50_000_000
MAX_WORD_BYTES = 10_000
MAX_ROW_CHARACTERS = 1_000_000
BLOCK_NUMBERS = 500_000

Block = tuple[list[str], np.ndarray]

_HEADER = re.compile(r"\s*([0-9]{1,30})\s+([0-9]{1,30})\s*")
_NUMERIC = re.compile(r"[-+]?(\.?[0-9]|nan$|inf$)", re.IGNORECASE)
_MOST_WORD_PARTS = 9
_LONG_WORD = f"a word of over {MAX_WORD_BYTES:,} bytes, which is the limit"
_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
# word2vec cuts a long word at a number of bytes, so the space after it may follow half a character.
_CUT_WORD, _CUT_MARK = "mlm-clwe-cut-word", "\ufdd0"  # Unicode keeps the mark for such use


class NotVectors(ClweError):
    """A line is something else than a word and its numbers."""


def _mark_cut_word(error: UnicodeError) -> tuple[str, int]:
    """The decoder's handler of errors. Any other bad byte stays an error."""
    if isinstance(error, UnicodeDecodeError) and error.encoding == "utf-8":
        is_lead_byte = 0xC2 <= error.object[error.start] <= 0xF4
        if is_lead_byte and error.object[error.end : error.end + 1] in (b" ", b"\t"):
            return _CUT_MARK, error.end
    raise error


codecs.register_error(_CUT_WORD, _mark_cut_word)


def _whole(word: str) -> str:
    return "" if _CUT_MARK in word else word


def other_format(path: Path) -> str | None:
    """What a file that could not be read really is, if its first bytes tell."""
    with open_binary(path) as file:
        start = file.read(1000)
    if start.startswith(_FASTTEXT_MAGIC):
        return "this is a fastText model; use the .vec file beside it"
    if start.startswith(b"\x80") and b"gensim." in start:
        return (
            "this is a gensim model, and loading one can run code; write its vectors from gensim "
            "with `save_word2vec_format`"
        )
    first, _, rest = start.partition(b"\n")
    is_binary = _HEADER.fullmatch(first.decode("latin-1")) and re.search(rb"[\0-\x08]", rest)
    if is_binary and format_suffix(path) != ".bin":
        return "this is word2vec's binary format, so its name must end in .bin"
    return None


def _check_shape(path: Path, rows: int, dimensions: int) -> None:
    if dimensions == 0:
        raise NotVectors(f"{path}, line 1: expected a word and then its numbers, between spaces")
    if dimensions > MAX_DIMENSIONS:
        raise ClweError(f"{path}: more dimensions than the limit of {MAX_DIMENSIONS:,}")
    if rows > MAX_ROWS:
        raise ClweError(f"{path}: the header claims {rows:,} rows; the limit is {MAX_ROWS:,}")


def _wrong_count(place: str, promised: int, found: int) -> ClweError:
    return ClweError(
        f"{place}: the header promises {promised:,} rows, but there are {found:,}; if the file is "
        f"whole, change the first number of line 1 to {found}; if not, get it again"
    )


def _to_floats(fields: pa.Array) -> np.ndarray | None:
    try:
        return fields.cast(pa.float32()).to_numpy()
    except pa.ArrowInvalid:
        return None


def _split_row(line: str) -> tuple[str, list[str]]:
    """Published GloVe files have words with spaces, so a word runs up to the first number."""
    fields = [field for field in line.split(" ") if field]
    numeric = (
        at for at, field in enumerate(fields[1:_MOST_WORD_PARTS], 1) if _NUMERIC.match(field)
    )
    start = next(numeric, _MOST_WORD_PARTS)
    return " ".join(fields[:start]), fields[start:]


def _parse_row(place: str, line: str, dimensions: int) -> Block:
    word, fields = _split_row(line)
    if line.startswith(" ") and len(fields) == dimensions - 1 and _NUMERIC.match(word):
        word, fields = "", [word, *fields]
    row = _to_floats(pa.array(fields, pa.string()))
    if row is None:
        culprit = next(field for field in fields if _to_floats(pa.array([field])) is None)
        raise NotVectors(f"{place}: {culprit[:40]!r} is not a number")
    if len(row) != dimensions:
        raise NotVectors(f"{place}: {word[:40]!r} has {len(row)} numbers, not {dimensions}")
    return [_whole(word)], row[None]


def _parse_rows(path: Path, lines: Sequence[tuple[int, str]], dimensions: int) -> Iterator[Block]:
    """Parse regular rows in one call. Halve a block until its irregular rows stand alone."""
    words, _, numbers = zip(*(line.partition(" ") for _, line in lines), strict=True)
    for (number, _), word in zip(lines, words, strict=True):
        if len(word.encode()) > MAX_WORD_BYTES:
            raise ClweError(f"{path}, line {number}: {_LONG_WORD}")
    fields = pc.ascii_split_whitespace(pa.array(numbers, pa.large_string()))
    regular = (np.diff(fields.offsets.to_numpy()) == dimensions).all()
    if regular and (values := _to_floats(fields.values)) is not None:
        yield list(map(_whole, words)), values.reshape(-1, dimensions)
    elif len(lines) == 1:
        yield _parse_row(f"{path}, line {lines[0][0]}", lines[0][1], dimensions)
    else:
        yield from _parse_rows(path, lines[: len(lines) // 2], dimensions)
        yield from _parse_rows(path, lines[len(lines) // 2 :], dimensions)


def text_blocks(path: Path, encoding: str | None) -> Iterator[Block]:
    """word2vec text, or GloVe, which has no header."""
    # Only ASCII space and tab separate fields: published words hold no-break and thin spaces.
    raw = read_lines(path, encoding, MAX_ROW_CHARACTERS, _CUT_WORD)
    trimmed = (line.replace("\t", " ").rstrip(" ") for line in raw)
    lines: Iterator[tuple[int, str]] = (pair for pair in enumerate(trimmed, 1) if pair[1])
    first = next(lines, None)
    if first is None:
        return
    if header := _HEADER.fullmatch(first[1]):
        promised, dimensions = int(header[1]), int(header[2])
    else:
        promised, dimensions = None, len(_split_row(first[1])[1])
        lines = chain([first], lines)
    _check_shape(path, promised or 0, dimensions)

    found, last_line = 0, first[0]
    while block := list(islice(lines, min(BLOCK_NUMBERS // dimensions, 10_000))):
        yield from _parse_rows(path, block, dimensions)
        found, last_line = found + len(block), block[-1][0]
    if promised not in (None, found):
        raise _wrong_count(f"{path}, line {last_line}", promised or 0, found)


def _decode_word(place: str, word: bytes, encoding: str | None) -> str:
    try:
        return _whole(word.lstrip(b"\n").decode(encoding or "utf-8", _CUT_WORD)).strip(" ")
    except (UnicodeError, LookupError) as error:
        raise ClweError(f"{place}: {error}; name the file's encoding with --encoding") from None


def binary_blocks(path: Path, encoding: str | None) -> Iterator[Block]:
    """word2vec binary: after the header, each word, a space and its little-endian floats."""
    with open_binary(path) as file:
        first = file.readline(100)
        header = _HEADER.fullmatch(first.decode("latin-1"))
        if not header:
            raise ClweError(f"{path}, line 1: no word2vec header, such as '50000 300'")
        promised, dimensions = int(header[1]), int(header[2])
        _check_shape(path, promised, dimensions)

        width, found, buffer = 4 * dimensions, 0, b""
        while found < promised and (more := file.read(4 * BLOCK_NUMBERS)):
            buffer += more
            words, rows, start = [], [], 0
            while found < promised:
                space = buffer.find(b" ", start, start + MAX_WORD_BYTES)
                if space < 0 and len(buffer) - start > MAX_WORD_BYTES:
                    raise ClweError(f"{path}, row {found + 1}: {_LONG_WORD}")
                if buffer[start : space + 2].lstrip(b"\n") == b"  ":  # the word is a space
                    space += 1
                if space < 0 or space + width >= len(buffer):
                    break
                found += 1
                words.append(
                    _decode_word(f"{path}, row {found}", buffer[start : space + 1], encoding)
                )
                start = space + 1 + width
                rows.append(buffer[space + 1 : start])
            buffer = buffer[start:]
            yield words, np.frombuffer(b"".join(rows), "<f4").reshape(-1, dimensions)
        if found < promised:
            raise _wrong_count(f"{path}, row {found + 1}", promised, found)
        if (buffer + file.read(100)).strip():
            raise ClweError(
                f"{path}: data follows the {promised:,} rows that the header promises; "
                "if this is a text file, its name must not end in .bin"
            )


def numpy_blocks(path: Path) -> Iterator[Block]:
    """An .npz archive with the arrays `words` and `vectors`."""
    expected = f"{path}: not a NumPy archive of `words` (strings) and `vectors` (a row for each)"
    with open_binary(path) as file:
        try:
            archive = np.lib.npyio.NpzFile(file, allow_pickle=False)
            words, matrix = archive["words"], archive["vectors"].astype(np.float32, copy=False)
        except Exception:  # zipfile and NumPy's header parser raise a dozen kinds
            raise ClweError(expected) from None
    if np.asarray(words).dtype.kind != "U" or matrix.ndim != 2 or words.shape != matrix.shape[:1]:
        raise ClweError(expected)
    _check_shape(path, *matrix.shape)
    yield words.tolist(), matrix
