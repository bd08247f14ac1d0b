"""Vector files from a run or a checkpoint. A run that `fit` has trained is finished first."""

import logging
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np

from mlm_clwe.config import Config
from mlm_clwe.embeddings import Embeddings
from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import PathLike, atomic_folder, check_new_folder
from mlm_clwe.io.vector_files import SUFFIXES, write_vectors
from mlm_clwe.run.folder import stored_corpus
from mlm_clwe.run.layout import ANCHORS, CHECKPOINT, CONFIG, SUMMARY
from mlm_clwe.run.run import Run
from mlm_clwe.run.stored_config import read_config, run_of_checkpoint
from mlm_clwe.run.unseen_words import SpellingIndex

logger = logging.getLogger(__name__)


def export(
    source: PathLike,
    out: PathLike | None = None,
    *,
    format: str = "text",
    min_count: int | None = None,
    refine: bool = True,
    device: str = "auto",
) -> list[Embeddings]:
    """Return the vectors of a run folder or checkpoint file, and write them to the folder `out`.

    `min_count` adds the words outside the vocabulary that were seen this often, with vectors made
    from their subwords. Without `refine`, the vectors are the language model's own.
    """
    if format not in SUFFIXES:
        raise ClweError(f"unknown vector format {format!r}; choose from {', '.join(SUFFIXES)}")
    if min_count is not None and min_count < 1:
        raise ClweError(f"--min-count must be 1 or more, not {min_count}")
    if out is not None:
        check_new_folder(out)
    source = Path(source)
    if refine and (source / SUMMARY).is_file():
        run = Run(source)
        folder, embeddings = source, [run[language] for language in run]
    else:
        folder, embeddings = _compute(source, refine, device)
    if min_count is not None:
        embeddings = [_add_rare(each, folder, min_count) for each in embeddings]
    if out is not None:
        _write(embeddings, Path(out), SUFFIXES[format])
    return embeddings


def _write(embeddings: list[Embeddings], out: Path, suffix: str) -> None:
    with atomic_folder(out) as draft:
        for each in embeddings:
            write_vectors(each, draft / (each.language + suffix))
    for each in embeddings:
        path = out / (each.language + suffix)
        logger.info("%s: %s words, %d dimensions", path, f"{len(each):,}", each.dimensions)


def _compute(source: Path, refine: bool, device: str) -> tuple[Path, list[Embeddings]]:
    if not source.is_file() and not (source / CONFIG).is_file():
        cause = f"it has no {CONFIG}" if source.exists() else "there is no such file or folder"
        raise ClweError(f"{source}: not a checkpoint or a run of `train` or `fit`; {cause}")
    from mlm_clwe.lm.checkpoint import Checkpoint
    from mlm_clwe.pipeline.finish import finish, stored_embeddings
    from mlm_clwe.tensors import analysis_device

    path, processor = source if source.is_file() else source / CHECKPOINT, analysis_device(device)
    checkpoint = Checkpoint(path) if path.exists() else None
    folder = (
        run_of_checkpoint(path, checkpoint.settings) if checkpoint and path == source else source
    )
    if checkpoint and not checkpoint.progress.finished:
        logger.warning("%s: training is not over; using step %d", path, checkpoint.progress.step)
    if checkpoint and not refine:
        return folder or source, checkpoint.network().embeddings()
    if not folder:
        raise ClweError(f"{path}: refinement needs the run that it came from; or add --no-refine")
    config = read_config(folder)
    if not checkpoint:
        _check_needs_no_model(config, refine)
    if source.is_dir() and (not checkpoint or checkpoint.progress.finished):
        run = finish(config, processor)
        return folder, [run[language] for language in run]
    return folder, stored_embeddings(config, checkpoint, processor)


def _check_needs_no_model(config: Config, refine: bool) -> None:
    if config.stages.lstm or not (config.folder / ANCHORS).exists():
        raise ClweError(f"{config.out}: not trained yet; run `fit`, or `train --resume`")
    if not refine:
        raise ClweError(f"{config.out}: has no language model, so only refined vectors")


def _add_rare(embeddings: Embeddings, folder: Path, min_count: int) -> Embeddings:
    """A word that shares no subword with the vocabulary is left out."""
    if not (corpus := stored_corpus(folder, embeddings.language)):
        raise ClweError(f"{folder}: --min-count needs text, and {embeddings.language} has none")
    index = SpellingIndex(embeddings)
    frequent = compress(corpus.words, corpus.counts >= min_count)
    vectors = {word: index.vector(word) for word in frequent if word not in embeddings}
    vectors = {word: vector for word, vector in vectors.items() if vector.any()}
    matrix = np.vstack([embeddings.matrix, *vectors.values()])
    return replace(embeddings, words=[*embeddings.words, *vectors], matrix=matrix)
