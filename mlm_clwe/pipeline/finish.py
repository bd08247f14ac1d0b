"""The last stage: refine the vectors and write the run's results."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import torch

from mlm_clwe.anchors.anchors import Anchors
from mlm_clwe.core.embeddings import Embeddings
from mlm_clwe.core.run import VECTORS, Run
from mlm_clwe.corpus.cache import load_corpora, load_policies
from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.pipeline.known_pairs import cross_validate, save_answers
from mlm_clwe.pipeline.refine import refine
from mlm_clwe.results.write import write_results
from mlm_clwe.training.checkpoint import Checkpoint, Progress
from mlm_clwe.training.config import Config
from mlm_clwe.training.folder import ANCHORS, CHECKPOINT, TOKENS, locked
from mlm_clwe.training.hardware import run_device

logger = logging.getLogger(__name__)


def final_vectors(
    config: Config, corpora: Sequence[Corpus], checkpoint: Checkpoint | None
) -> list[Embeddings]:
    model = checkpoint.network(corpora) if checkpoint else None
    if model and not config.stages.refine:
        return [
            Embeddings(corpus.language, corpus.vocabulary, model.word_vectors(language).numpy())
            for language, corpus in enumerate(corpora)
        ]
    anchors = Anchors.load(config.folder / ANCHORS) if config.stages.anchors else None
    torch.manual_seed(config.seed)
    return refine(corpora, anchors, model, config.refine, run_device(config), config.anchors)


def finish(config: Config) -> Run:
    folder = config.folder
    with locked(folder):
        corpora, policies = load_corpora(folder / TOKENS), load_policies(folder / TOKENS)
        checkpoint = Checkpoint(folder / CHECKPOINT) if config.stages.lstm else None
        embeddings = final_vectors(config, corpora, checkpoint)
        summary = _summary(config, corpora, checkpoint.progress if checkpoint else None)
        if config.data.dictionaries:
            save_answers(config, policies)
            if config.stages.cross_validation:
                summary["known_pairs"] = cross_validate(config, corpora)
        run = write_results(folder, embeddings, policies, summary, corpora, str(run_device(config)))
    logger.info("The vectors are in %s", folder / VECTORS)
    return run


def _summary(
    config: Config, corpora: Sequence[Corpus], progress: Progress | None
) -> dict[str, Any]:
    summary: dict[str, Any] = {
        "command": "train",
        "processes": 1,
        "seed": config.seed,
        "stages": asdict(config.stages),
        "corpora": {
            corpus.language: {"sentences": corpus.sentences, "tokens": len(corpus.tokens)}
            for corpus in corpora
        },
    }
    if progress:
        summary |= progress.hardware
        summary["training"] = {
            "steps": progress.step,
            "tokens": progress.tokens,
            "seconds": round(progress.seconds, 1),
            "tokens_per_second": round(progress.tokens / progress.seconds),
            **progress.metrics,
        }
    return summary
