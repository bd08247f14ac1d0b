"""A better run from the user's answers. The language model is kept, not trained again."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from mlm_clwe.anchors.views import counting_once
from mlm_clwe.config import Config
from mlm_clwe.corpus.cache import load_corpora
from mlm_clwe.corpus.known_pairs import Pairs
from mlm_clwe.embeddings import Embeddings
from mlm_clwe.io.files import PathLike
from mlm_clwe.lm.checkpoint import Checkpoint
from mlm_clwe.mapping.alignment import ALIGNMENT, LanguageMap
from mlm_clwe.mapping.induction import induce
from mlm_clwe.mapping.self_learning import self_learn
from mlm_clwe.mapping.settings import SelfLearningSettings
from mlm_clwe.mapping.solvers.orthogonal import rotation
from mlm_clwe.mapping.steps import Step
from mlm_clwe.method import find_anchors
from mlm_clwe.pipeline.finish import stored_embeddings
from mlm_clwe.retrieval.csls import unit_tensor
from mlm_clwe.review.derived import derived_folder, finish_derived
from mlm_clwe.review.sheet import read_review_sheet
from mlm_clwe.run.answers import Answers
from mlm_clwe.run.layout import ANCHORS, CHECKPOINT, CONFIG, TOKENS
from mlm_clwe.run.run import Run, load
from mlm_clwe.run.stored_config import read_config
from mlm_clwe.tensors import analysis_device, choose_device

_MATCHED_WORDS = 4000

logger = logging.getLogger(__name__)


def _pairs(run: Run, answers: Answers, right: bool) -> Pairs:
    hub, *others = (run[language] for language in run)
    found = {}
    for other in others:
        ids = [
            (hub.index[word], other.index[translation])
            for word, said in answers.between(hub.language, other.language).items()
            for translation in said
            if said[translation] == right and word in hub and translation in other
        ]
        found[other.language] = np.array(ids, np.int64).reshape(-1, 2)
    return found


@counting_once()
def _anchor_again(config: Config, known: Pairs, rejected: Pairs, device: str) -> list[Embeddings]:
    corpora = load_corpora(config.folder / TOKENS)
    anchors = find_anchors(corpora, config, analysis_device(device), known, rejected)
    anchors.save(config.folder / ANCHORS)
    checkpoint = Checkpoint(config.folder / CHECKPOINT) if config.stages.lstm else None
    return stored_embeddings(config, checkpoint, analysis_device(device))


def _rotation(
    run: Run, language: str, known: np.ndarray, rejected: np.ndarray, device: torch.device
) -> torch.Tensor:
    """Procrustes self-learning from the user's pairs and, unless it failed, the run's own."""
    hub, own = (unit_tensor(run[name].matrix, device) for name in (run.languages[0], language))
    barred = set(map(tuple, rejected.tolist()))

    def with_answers(pairs: torch.Tensor) -> torch.Tensor:
        kept = [pair for pair in pairs.tolist() if tuple(pair) not in barred]
        return torch.tensor(kept + known.tolist(), dtype=torch.long, device=device).reshape(-1, 2)

    seed = induce(hub[:_MATCHED_WORDS], own[:_MATCHED_WORDS]).pairs
    if run.pair(target=language)["verdict"] == "failed" and len(known):
        seed = seed[:0]
    learnt = self_learn(hub, own, with_answers(seed), SelfLearningSettings(words=_MATCHED_WORDS))
    return rotation(hub, own, with_answers(learnt.pairs)).T.cpu()


def _rotate(run: Run, folder: Path, known: Pairs, rejected: Pairs, device: str) -> list[Embeddings]:
    spaces = {language: run[language] for language in run}
    for language in known:
        if len(known[language]) + len(rejected[language]):
            given = known[language], rejected[language]
            matrix = _rotation(run, language, *given, choose_device(device))
            spaces[language] = replace(run[language], matrix=run[language].matrix @ matrix.numpy())
            if (folder / ALIGNMENT / f"{language}.npz").exists():  # so that `apply` follows
                stored = LanguageMap.load(folder, language)
                replace(stored, steps=[*stored.steps, Step("rotate", matrix)]).save(folder)
    return list(spaces.values())


def apply_review(
    run: Run | PathLike,
    sheet: PathLike,
    out: PathLike,
    *,
    encoding: str | None = None,
    device: str = "auto",
) -> Run:
    """Write to `out` a run that has learnt from a filled-in sheet and from all earlier ones.

    A run with anchors and text induces them again and refines; any other is rotated onto its
    first language.
    """
    run = load(run)
    answers = Answers.load(run.folder)
    answers.update(read_review_sheet(run, sheet, encoding))
    known, rejected = _pairs(run, answers, True), _pairs(run, answers, False)
    counts = {
        "accepted": sum(map(len, known.values())),
        "rejected": sum(map(len, rejected.values())),
    }
    counts["outside_vocabulary"] = len(answers) - sum(counts.values())
    with derived_folder(run, out) as folder:
        logger.info(
            "Learning from %d right and %d wrong pairs; %d more have a word outside the "
            "vocabulary, and serve look-ups only",
            *counts.values(),
        )
        answers.save(folder)
        config = read_config(folder) if (folder / CONFIG).is_file() else None
        has_anchors = config and config.stages.anchors and config.stages.refine
        has_text = (folder / TOKENS).is_dir()  # a run may have been shared without it
        if config and has_anchors and has_text and config.languages == run.languages:
            embeddings = _anchor_again(config, known, rejected, device)
        else:
            embeddings = _rotate(run, folder, known, rejected, device)
        finish_derived(folder, embeddings, run.summary | {"review": counts}, device)
    return Run(out)
