"""The last stage: refine the vectors and write the run's results."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import torch

from mlm_clwe.config import Config
from mlm_clwe.corpus.cache import load_corpora
from mlm_clwe.corpus.corpus import Corpus, same_words
from mlm_clwe.corpus.known_pairs import list_unused, match_with_hub
from mlm_clwe.embeddings import Embeddings
from mlm_clwe.errors import ClweError
from mlm_clwe.lm.checkpoint import Checkpoint, Progress
from mlm_clwe.method import final_embeddings
from mlm_clwe.pipeline.known_pairs import cross_validate, known_answers
from mlm_clwe.pipeline.prepare import load_prepared
from mlm_clwe.run.folder import known_pairs, locked
from mlm_clwe.run.layout import CHECKPOINT, TOKENS, VECTORS
from mlm_clwe.run.run import Run
from mlm_clwe.run.write import write_results

logger = logging.getLogger(__name__)


def stored_embeddings(
    config: Config, checkpoint: Checkpoint | None, device: torch.device
) -> list[Embeddings]:
    """The last stage, on what the folder holds."""
    corpora, anchors = load_prepared(config)
    network = checkpoint.network() if checkpoint else None
    if checkpoint and network and not same_words(network.vocabularies, corpora):
        raise ClweError(f"{checkpoint.path}: was not trained on {config.out}'s text")
    return final_embeddings(corpora, anchors, network, config, device)


def finish(config: Config, device: torch.device) -> Run:
    folder = config.folder
    with locked(folder):
        corpora = load_corpora(folder / TOKENS)
        checkpoint = Checkpoint(folder / CHECKPOINT) if config.stages.lstm else None
        embeddings = stored_embeddings(config, checkpoint, device)
        summary = _summary(config, corpora, checkpoint.progress if checkpoint else None)
        if lexicons := known_pairs(config):
            known_answers(lexicons, corpora).save(folder)
            list_unused(lexicons, corpora, folder)
            if config.stages.cross_validation:
                known = match_with_hub(lexicons, corpora)
                summary["known_pairs"] = cross_validate(corpora, known, config, device)
        run = write_results(folder, embeddings, summary, corpora, device)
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
