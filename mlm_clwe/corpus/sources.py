"""From what the user names (a file, folder, glob or dataset) to a list of local files."""

import glob
import hashlib
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Any

from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import PathLike, check_readable_format, format_suffix

DATASET_PREFIX = "hf:"
SCRIPTURE = ("USFM", "USX")

_FORMAT_OF_SUFFIX = {
    ".jsonl": "JSON Lines",
    ".ndjson": "JSON Lines",
    ".json": "JSON Lines",
    ".parquet": "Parquet",
    ".arrow": "Arrow",
    ".feather": "Arrow",
    ".usfm": "USFM",
    ".sfm": "USFM",
    ".ptx": "USFM",
    ".usx": "USX",
    **dict.fromkeys([".srt", ".vtt", ".ass", ".ssa"], "subtitles"),
}
# Read as plain text, these would train on their markup or their other columns without a sign.
_NOT_TEXT = re.compile(r"\.(csv|tsv|xml|html?|tmx|eaf|flextext|conllu)")
_VECTORS = re.compile(r"\.(vec|npz|npy)")
_CLUTTER = re.compile(r"\..*|__MACOSX|_SUCCESS|Thumbs\.db|desktop\.ini|.*~")
_DATASET = re.compile(r"([^:]+)(?::([^:]*)(?::([\w.]+))?)?")
_COMMIT = re.compile(r"[0-9a-f]{40}")


@dataclass(frozen=True)
class Source:
    language: str
    name: PathLike
    files: list[Path]
    options: dict[str, Any]
    """As `CorpusSettings.of` gives them."""

    @property
    def revision(self) -> str:
        """The commit of a dataset from the Hub, after which `datasets` names its cache folder."""
        folder = self.files[0].parent.name if self.files else ""
        return (
            folder
            if str(self.name).startswith(DATASET_PREFIX) and _COMMIT.fullmatch(folder)
            else ""
        )


def file_format(path: Path) -> str:
    return _FORMAT_OF_SUFFIX.get(format_suffix(path), "plain text")


def find_files(source: PathLike, revision: str = "") -> list[Path]:
    """The files of a corpus, all of one format, in the order of their names."""
    name = os.fspath(source)
    is_dataset = name.startswith(DATASET_PREFIX)
    files = _dataset_files(name, revision) if is_dataset else _local_files(name)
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
                + ", or name it .usx if it is USX"
                * (suffix == ".xml")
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
    else:
        fixed = len(list(takewhile(lambda part: glob.escape(part) == part, Path(pattern).parts)))
        is_run = cache(_is_run)
        matches = [
            match
            for match in matches
            if not any(is_run(up) for up in Path(match).parents if len(up.parts) > fixed)
            and not is_run(Path(match))
        ]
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
    children = [child for child in path.iterdir() if not _CLUTTER.fullmatch(child.name)]
    books = [child for child in children if file_format(child) in SCRIPTURE]
    if books and (path / "Settings.xml").is_file():  # a Paratext project, with notes and backups
        return books
    files = [file for child in children if not _is_run(child) for file in _files_under(child)]
    if any(file_format(file) in SCRIPTURE for file in files):  # with styles, licences and the like
        return [f for f in files if file_format(f) in SCRIPTURE or format_suffix(f) == ".txt"]
    return files


def _is_run(path: Path) -> bool:
    """Whether this package wrote the folder, be it under way, finished or given up."""
    config = path / "config.yaml"
    return path.is_dir() and (
        (config.is_file() and b"\nstages:" in config.read_bytes())
        or ((path / "summary.json").is_file() and (path / "lookup").is_dir())
        or ((path / "tokens").is_dir() and any(path.glob("tokens/*/tokens.bin")))
    )


def _dataset_files(source: str, revision: str) -> list[Path]:
    """Let `datasets` fetch `hf:NAME[:CONFIG[:SPLIT]]` into its cache of Arrow files."""
    if not (match := _DATASET.fullmatch(source.removeprefix(DATASET_PREFIX))):
        raise ClweError(f"{source}: expected {DATASET_PREFIX}NAME[:CONFIG[:SPLIT]]")
    name, config, split = match.groups()
    import datasets

    try:
        dataset = datasets.load_dataset(
            name,
            config or None,
            split=split or "train",
            revision=revision or None,
            keep_in_memory=False,
        )
    except Exception as error:  # datasets and its HTTP client have no common error type
        raise ClweError(f"{source}: {' '.join(str(error).split())}") from None
    if not dataset.cache_files:
        raise ClweError(f"{source}: the dataset is empty")
    return [Path(entry["filename"]) for entry in dataset.cache_files]
