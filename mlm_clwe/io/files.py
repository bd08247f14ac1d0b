"""Reading text, compressed or not, and writing files that appear whole or not at all."""

import bz2
import gzip
import io
import json
import lzma
import os
import re
import shutil
import traceback
import uuid
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile

from mlm_clwe.errors import ClweError

PathLike = str | os.PathLike[str]

# Above text8, the best-known corpus on a single line.
MAX_LINE_CHARACTERS = 128_000_000

DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_DOCUMENT_OR_ARCHIVE = re.compile(r"\.(xlsx?|ods|numbers|docx?|odt|rtf|pdf|zip|tar|tgz|7z|rar|zst)")


def format_suffix(path: PathLike) -> str:
    """The suffix that tells the format, in lower case: `.jsonl` for `part.JSONL.gz`."""
    name = Path(Path(path).name.lower())
    return (name.with_suffix("") if name.suffix in DECOMPRESSORS else name).suffix


def check_readable_format(path: PathLike) -> None:
    """Refuse a workbook or the like by its name, as no advice about encodings would help."""
    if _DOCUMENT_OR_ARCHIVE.fullmatch(suffix := format_suffix(path)):
        raise ClweError(
            f"{path}: {suffix} files cannot be read; unpack an archive, and save a document as "
            "plain text or a spreadsheet as CSV, in UTF-8"
        )


@contextmanager
def open_binary(path: PathLike) -> Iterator[IO[bytes]]:
    """Open a file, decompressing by its suffix. A failure to open or read is a `ClweError`."""
    check_readable_format(path)
    opener = DECOMPRESSORS.get(Path(path).suffix.lower(), open)
    try:
        with opener(path, "rb") as file:
            yield file
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or f"damaged compressed data ({error})"
        raise ClweError(f"{path}: {cause}") from None


def read_lines(
    path: PathLike,
    encoding: str | None = None,
    limit: int = MAX_LINE_CHARACTERS,
    errors: str = "strict",
) -> Iterator[str]:
    """Yield every line, blank ones too, without its ending. Only LF, CRLF and CR end a line."""
    with open_binary(path) as file:
        yield from decode_lines(file, path, encoding, limit, errors)


def decode_lines(
    file: IO[bytes],
    path: PathLike,
    encoding: str | None = None,
    limit: int = MAX_LINE_CHARACTERS,
    errors: str = "strict",
) -> Iterator[str]:
    """`read_lines` for a file that is already open; `path` is for the messages."""
    encoding = encoding or "utf-8"
    advice = "if it is text, save it as UTF-8 or name its encoding with --encoding"
    try:
        text = io.TextIOWrapper(file, encoding, errors)
    except LookupError:
        raise ClweError(f"--encoding: {encoding!r} is not a known text encoding") from None
    number = 0
    try:
        while line := text.readline(limit + 1):
            number += 1
            line = line.removesuffix("\n")
            if "\0" in line:
                raise ClweError(f"{path}, line {number}: binary data (a zero byte); {advice}")
            if len(line) > limit:
                raise ClweError(
                    f"{path}, line {number}: longer than the limit of {limit:,} characters"
                )
            # On any line, because `cat` of two files leaves a BOM in the middle.
            yield line.removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        # The decoder reads ahead of the lines handed out so far.
        number += len((error.object[: error.start] + b".").splitlines())
        raise ClweError(
            f"{path}, line {number}: byte 0x{error.object[error.start]:02x} "
            f"is not valid {encoding}; {advice}"
        ) from None
    except UnicodeError as error:
        raise ClweError(f"{path}: not valid {encoding} ({error}); {advice}") from None


@contextmanager
def reading_stored(path: PathLike) -> Iterator[None]:
    """Blame a file that this package wrote for whatever goes wrong in unpacking it."""
    try:
        yield
    except (OSError, ValueError, LookupError, TypeError, RuntimeError, EOFError, BadZipFile):
        raise ClweError(f"{path}: damaged or missing") from None


def nearest_existing(path: PathLike) -> Path:
    """`path`, or else its closest ancestor that exists."""
    place = Path(path).resolve()
    return next(each for each in (place, *place.parents) if each.exists())


def check_can_create(path: PathLike) -> None:
    """Refuse a place where nothing can be written; call it before the work starts."""
    holder = nearest_existing(path)
    if not holder.is_dir():
        raise ClweError(f"{path}: {holder} is a file, not a folder")
    if not os.access(holder, os.W_OK):
        raise ClweError(f"{path}: no permission to write in {holder}")


def check_writable_format(path: PathLike) -> None:
    """Refuse a name that promises a format which the file would not have."""
    suffix = Path(path).suffix.lower()
    if suffix in DECOMPRESSORS or _DOCUMENT_OR_ARCHIVE.fullmatch(suffix):
        raise ClweError(f"{path}: {suffix} files cannot be written; choose another suffix")


def check_new_file(path: PathLike) -> None:
    """Refuse an output that would overwrite something, or fail; call it before the work starts."""
    if Path(path).is_dir() or os.fspath(path).endswith(("/", os.sep)):
        raise ClweError(f"{path}: is a folder; name a file")
    if Path(path).exists():
        raise ClweError(f"{path}: exists already; name a new file, or remove it")
    check_writable_format(path)
    check_can_create(path)


def check_new_folder(folder: PathLike) -> None:
    """Refuse an output folder that holds anything."""
    path = Path(folder)
    if path.is_file():
        raise ClweError(f"{path}: is a file; name a new or empty folder")
    if path.exists() and any(path.iterdir()):
        raise ClweError(f"{path}: the folder is in use; name a new or empty one, or remove it")
    check_can_create(path)


def _temporary_beside(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")


@contextmanager
def atomic_write(path: PathLike, mode: str = "w") -> Iterator[IO[Any]]:
    """Write to a temporary name and rename on success. Text is UTF-8, its newlines untouched."""
    target = Path(path)
    if target.is_dir():
        raise ClweError(f"{target}: is a folder; name a file")
    temporary = _temporary_beside(target)
    options: dict[str, Any] = {} if "b" in mode else {"encoding": "utf-8", "newline": ""}
    try:
        with temporary.open(mode, **options) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        # A failed write, as on a full disk, names no file of its own.
        if error.errno and error.filename in (None, str(temporary)):
            error.filename = str(target)
        raise
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def atomic_folder(path: PathLike) -> Iterator[Path]:
    """Fill a temporary folder that takes the place of `path`, and of what it held, on success.

    Windows renames no folder with a mapped file, so let go of all maps before the block ends.
    """
    target = Path(path).resolve()
    if target.is_file():
        raise ClweError(f"{path}: is a file; name a folder")
    if target == Path.cwd():  # replacing it would leave the user's shell in a deleted folder
        raise ClweError(f"{path}: is the working folder; name a new folder inside it")
    temporary, replaced = _temporary_beside(target), _temporary_beside(target)
    temporary.mkdir()
    try:
        yield temporary
        if target.exists():
            target.rename(replaced)
        temporary.rename(target)
        shutil.rmtree(replaced, ignore_errors=True)
    except (ClweError, KeyboardInterrupt) as error:
        traceback.clear_frames(error.__traceback__)  # Windows removes no file that is still mapped
        raise
    except OSError as error:
        if isinstance(error.filename, str):  # the user knows nothing of the temporary name
            error.filename = error.filename.replace(str(temporary), str(target))
        raise
    finally:
        shutil.rmtree(temporary, ignore_errors=True)


def read_json(path: PathLike) -> Any:
    try:
        return json.loads("\n".join(read_lines(path)))
    except (ValueError, RecursionError) as error:
        raise ClweError(f"{path}: not valid JSON: {error}") from None


def write_json(path: PathLike, value: Any) -> None:
    with atomic_write(path) as file:
        json.dump(value, file, ensure_ascii=False, indent=2)
        file.write("\n")
