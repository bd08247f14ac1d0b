"""A new run that starts as a copy of a finished one, which is never changed."""

import gc
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mlm_clwe.embeddings import Embeddings
from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import PathLike, atomic_folder, check_new_folder
from mlm_clwe.run.folder import stored_corpus
from mlm_clwe.run.layout import LOOKUP, SUMMARY, VECTORS
from mlm_clwe.run.run import Run
from mlm_clwe.run.write import write_results

_LEFT_OUT = (SUMMARY, VECTORS, LOOKUP, ".*", "*.html")


def _copy_content(source: Path, target: Path) -> None:
    """Unlike `shutil.copytree` it copies no permissions, as the original may be read-only."""
    target.mkdir(exist_ok=True)
    for path in source.iterdir():
        if not any(map(path.match, _LEFT_OUT)):
            (_copy_content if path.is_dir() else shutil.copyfile)(path, target / path.name)


@contextmanager
def derived_folder(run: Run, out: PathLike) -> Iterator[Path]:
    """All of `run` but its results, in a folder that becomes `out` on success."""
    check_new_folder(out)
    if Path(out).resolve().is_relative_to(run.folder.resolve()):
        raise ClweError(f"{out}: lies inside {run.folder}; name a folder beside it")
    with atomic_folder(out) as folder:
        _copy_content(run.folder, folder)
        yield folder
        gc.collect()  # Lightning's objects hold their mapped tokens in cycles
        check_new_folder(out)  # another command may have taken it meanwhile


def finish_derived(
    folder: Path,
    embeddings: Sequence[Embeddings],
    summary: Mapping[str, Any],
    device: str,
) -> None:
    corpora = [stored_corpus(folder, each.language) for each in embeddings]
    write_results(folder, embeddings, summary, list(filter(None, corpora)), device)
