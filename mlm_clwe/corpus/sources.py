"""From what the user names (a file, folder, glob or dataset) to a list of local files."""

import glob
import hashlib
import os
import re
from collections.abc import Sequence
from pathlib import Path

from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import PathLike, check_readable_format, format_suffix

DATASET_PREFIX = "hf:"

_FORMAT_OF_SUFFIX = {
    ".jsonl": "JSON Lines",
    ".ndjson": "JSON Lines",
    ".json": "JSON Lines",
    ".parquet": "Parquet",
    ".arrow": "Arrow",
}
# Read as plain text, these would train on their markup or their other columns without a sign.
_NOT_TEXT = re.compile(r"\.(csv|tsv|xml|html?|tmx|eaf|flextext|conllu)")
_VECTORS = re.compile(r"\.(vec|npz|npy)")
_CLUTTER = re.compile(r"\..*|__MACOSX|_SUCCESS|Thumbs\.db|desktop\.ini|.*~")


def file_format(path: Path) -> str:
    return _FORMAT_OF_SUFFIX.get(format_suffix(path), "plain text")


def find_files(source: PathLike) -> list[Path]:
    """The files of a corpus, all of one format, in the order of their names."""
    name = os.fspath(source)
    files = _dataset_files(name) if name.startswith(DATASET_PREFIX) else _local_files(name)
    for file in files:
        if not file.is_file():
            raise ClweError(f"{file}: not a regular file; a corpus is read more than once")
        check_readable_format(file)
        if _VECTORS.fullmatch(suffix := format_suffix(file)):
            raise ClweError(f"{file}: holds vectors, but text is needed here; `align` maps vectors")
        if _NOT_TEXT.fullmatch(suffix):
            raise ClweError(
                f"{file}: a {suffix} file cannot be a corpus; "
                "save its text alone as .txt, a sentence or a paragraph on each line"
            )
        if file_format(file) != file_format(files[0]):
            raise ClweError(
                f"{name}: mixes {file_format(files[0])} ({files[0].name}) and {file_format(file)} "
                f"({file.name}); choose with a glob, such as '*{file.suffix}'"
            )
    return files


def content_digest(files: Sequence[Path]) -> str:
    """A hash of the files' bytes. Their names, places and dates play no part."""
    digest = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _local_files(name: str) -> list[Path]:
    pattern = os.path.expanduser(name)  # noqa: PTH111 - pathlib raises on an unknown ~user
    if name and Path(pattern).exists():
        matches = [pattern]
    elif not (matches := glob.glob(pattern, recursive=True)):  # noqa: PTH207 - may be absolute
        is_glob = glob.escape(name) != name
        raise ClweError(f"{name}: {'no file matches' if is_glob else 'no such file or folder'}")
    files = sorted({file for match in matches for file in _files_under(Path(match))})
    if not files:
        raise ClweError(f"{name}: the folder holds no files")
    return files


def _files_under(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if (path / "dataset_dict.json").is_file():  # written by `DatasetDict.save_to_disk`
        return _files_under(path / "train")
    if (path / "dataset_info.json").is_file() and (shards := list(path.glob("data-*.arrow"))):
        return shards
    children = (child for child in path.iterdir() if not _CLUTTER.fullmatch(child.name))
    return [file for child in children for file in _files_under(child)]


def _dataset_files(source: str) -> list[Path]:
    """Let `datasets` fetch `hf:NAME[:CONFIG[:SPLIT]]` into its cache of Arrow files."""
    match = re.fullmatch(r"([^:]+)(?::([^:]*)(?::([\w.]+))?)?", source.removeprefix(DATASET_PREFIX))
    if not match:
        raise ClweError(f"{source}: expected {DATASET_PREFIX}NAME[:CONFIG[:SPLIT]]")
    name, config, split = match.groups()
    import datasets

    try:
        dataset = datasets.load_dataset(name, config or None, split=split or "train")
    except Exception as error:  # datasets and its HTTP client have no common error type
        raise ClweError(f"{source}: {' '.join(str(error).split())}") from None
    return [Path(entry["filename"]) for entry in dataset.cache_files]
