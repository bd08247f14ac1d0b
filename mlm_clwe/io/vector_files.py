"""Read and write word vectors: word2vec text and binary, GloVe and NumPy."""

import logging
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlm_clwe.embeddings import Embeddings
from mlm_clwe.errors import ClweError
from mlm_clwe.io import vector_formats
from mlm_clwe.io.files import PathLike, atomic_write, check_writable_format, format_suffix
from mlm_clwe.io.language_names import code_in_name
from mlm_clwe.text.policy import TextPolicy

SUFFIXES = {"text": ".vec", "binary": ".bin", "numpy": ".npz"}

logger = logging.getLogger(__name__)
_SEPARATOR = re.compile(r"[ \t\n\r]")
_FEWEST_TO_TELL_ORDER = 10


def language_of(path: PathLike) -> str:
    """The code in a file's name, as in `wiki.tr.vec`, or else the start of the name."""
    name = Path(path).name
    stem = name[: name.lower().rfind(suffix)] if (suffix := format_suffix(path)) else name
    return code_in_name(stem) or name.partition(".")[0]


def _format_of(path: PathLike) -> str:
    return next((name for name in SUFFIXES if SUFFIXES[name] == format_suffix(path)), "text")


def _blocks(path: Path, encoding: str | None) -> Iterator[vector_formats.Block]:
    try:
        if _format_of(path) == "numpy":
            yield from vector_formats.numpy_blocks(path)
        elif _format_of(path) == "binary":
            yield from vector_formats.binary_blocks(path, encoding)
        else:
            yield from vector_formats.text_blocks(path, encoding)
    except ClweError:
        if path.is_file() and (cause := vector_formats.other_format(path)):
            raise ClweError(f"{path}: {cause}") from None
        raise


def _spell(word: str, policy: TextPolicy | None) -> str:
    """Published files have words of invisible characters alone, which must not become empty."""
    return (policy.normalise(word).strip(" ") or word) if policy else word


def is_alphabetical(words: Sequence[str]) -> bool:
    """Nearly, since sorting differs between programs. Numbered words, as in tests, do not count."""
    spelt = [word.lower() for word in words if not any(map(str.isdigit, word))]
    falls = sum(first > second for first, second in pairwise(spelt))
    return len(spelt) >= _FEWEST_TO_TELL_ORDER and falls < 0.05 * len(spelt)


def check_finite(place: PathLike, words: Sequence[str], matrix: np.ndarray) -> None:
    """One NaN row wins or spoils every search, so it is never let through."""
    finite = np.isfinite(matrix).all(axis=1)
    if not finite.all():
        raise ClweError(f"{place}: the vector of {words[finite.argmin()]!r} holds NaN or infinity")


def read_vectors(
    path: PathLike,
    language: str | None = None,
    max_words: int | None = None,
    policy: TextPolicy | None = None,
    encoding: str | None = None,
) -> Embeddings:
    """Read a vector file, compressed or not: `.bin` is binary, `.npz` NumPy, anything else text.

    Reading stops after `max_words` words. `policy` normalises them; of words that are then equal,
    the first is kept. The language defaults to the file's name.
    """
    path = Path(path)
    if max_words is not None and max_words < 1:
        raise ClweError(f"{path}: the number of words to read must be 1 or more, not {max_words}")
    if format_suffix(path) == ".npy":
        raise ClweError(f"{path}: a .npy file holds no words; use a .vec, .bin or .npz file")
    kept: dict[str, None] = {}
    data = bytearray()  # grows in place, so the matrix is never held twice
    repeats, broken, blocks = 0, 0, _blocks(path, encoding)
    for words, matrix in blocks:
        rows = []
        for row, word in enumerate(_spell(word, policy) for word in words):
            if not word or word in kept:
                broken, repeats = broken + (not word), repeats + bool(word)
                continue
            kept[word] = None
            rows.append(row)
            if len(kept) == max_words:
                break
        if rows:
            matrix = matrix[rows]
            check_finite(path, [words[row] for row in rows], matrix)
            data += matrix.astype(np.float32, order="C", copy=False).data
        if len(kept) == max_words:
            if is_alphabetical(list(kept)) and (words[rows[-1] + 1 :] or next(blocks, None)):
                raise ClweError(
                    f"{path}: its words are in alphabetical order, so keeping the first "
                    f"{max_words:,} would drop all after {words[rows[-1]]!r}; sort its rows by "
                    "frequency, or raise the cut-off (--max-vocab, --max-words) to take them all"
                )
            break
    if not kept:
        raise ClweError(f"{path}: holds no vectors")
    if broken:
        logger.warning(
            "%s: skipped %d words that are blank or cut inside a character", path, broken
        )
    if repeats:
        logger.warning("%s: dropped %d repeated words, keeping the first of each", path, repeats)
    matrix = np.frombuffer(data, np.float32).reshape(len(kept), -1)
    return Embeddings(language or language_of(path), list(kept), matrix, policy)


def _text_rows(words: Sequence[str], matrix: np.ndarray) -> bytes:
    """Each number has the fewest digits that read back as the same float32."""
    numbers = pa.array(matrix.ravel()).cast(pa.string())
    offsets = np.arange(0, matrix.size + 1, matrix.shape[1], dtype=np.int32)
    rows = pc.binary_join(pa.ListArray.from_arrays(offsets, numbers), " ")
    lines = (f"{word} {row}\n" for word, row in zip(words, rows.to_pylist(), strict=True))
    return "".join(lines).encode()


def _binary_rows(words: Sequence[str], matrix: np.ndarray) -> bytes:
    rows = zip(words, matrix.astype("<f4"), strict=True)
    return b"".join(b"%s %s\n" % (word.encode(), row.tobytes()) for word, row in rows)


def write_vectors(embeddings: Embeddings, path: PathLike, format: str | None = None) -> None:
    """Write word2vec `text` or `binary`, where a space in a word becomes `_`, or `numpy`.

    The format is by default the one that `read_vectors` expects of the file's name.
    """
    check_writable_format(path)
    format = format or _format_of(path)
    if format not in SUFFIXES:
        raise ClweError(f"unknown vector format {format!r}; choose from {', '.join(SUFFIXES)}")
    matrix = embeddings.matrix
    check_finite(path, embeddings.words, matrix)
    with atomic_write(path, "wb") as file:
        if format == "numpy":
            np.savez(file, words=np.array(embeddings.words, dtype=str), vectors=matrix)
            return
        words = [_SEPARATOR.sub("_", word) or "_" for word in embeddings.words]
        if changed := sum(new != old for new, old in zip(words, embeddings.words, strict=True)):
            logger.warning("%s: wrote `_` for the spaces in %d words", path, changed)
        encode = _text_rows if format == "text" else _binary_rows
        step = vector_formats.BLOCK_NUMBERS // embeddings.dimensions + 1
        file.write(b"%d %d\n" % matrix.shape)
        for start in range(0, len(words), step):
            file.write(encode(words[start : start + step], matrix[start : start + step]))
