"""What a run does with the user's dictionary, besides learning from it."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from mlm_clwe.anchors.induce import induce_anchors
from mlm_clwe.core.answers import Answers
from mlm_clwe.core.lexicon import Match
from mlm_clwe.core.text import TextPolicy
from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.evaluation.ranking import rank
from mlm_clwe.evaluation.statistics import percent
from mlm_clwe.pipeline.refine import refine
from mlm_clwe.retrieval.settings import RetrievalSettings
from mlm_clwe.training.config import Config
from mlm_clwe.training.folder import known_pairs
from mlm_clwe.training.hardware import run_device
from mlm_clwe.training.prepare import known_ids

FOLDS = 2  # each costs a count stage

logger = logging.getLogger(__name__)


def save_answers(config: Config, policies: Mapping[str, TextPolicy]) -> None:
    """Let look-ups and reviews know the pairs."""
    answers, hub = Answers(), config.languages[0]
    for language, lexicon in known_pairs(config).items():
        for word, translation in lexicon.normalised(policies[hub], policies[language]).pairs:
            answers.add(hub, word, language, translation, True)
    answers.save(config.folder)


def cross_validate(config: Config, corpora: Sequence[Corpus]) -> dict[str, dict[str, Any]]:
    """Accuracy on known words that a run of the count stage was not told, by language.

    The language model takes no part, as it has seen every pair. All the translations of a word
    are hidden together.
    """
    known, device = known_ids(config, corpora), run_device(config)
    words = np.unique(np.concatenate([pairs[:, 0] for pairs in known.values()]))
    correct: dict[str, list[np.ndarray]] = {language: [] for language in known}
    for fold in range(min(FOLDS, len(words))):
        logger.info("Cross-validating on the known pairs, part %d of %d", fold + 1, FOLDS)
        hidden = {name: np.isin(pairs[:, 0], words[fold::FOLDS]) for name, pairs in known.items()}
        told = {name: pairs[~hidden[name]] for name, pairs in known.items()}
        torch.manual_seed(config.seed)
        anchors = induce_anchors(corpora, config.anchors, told, device)
        settings = replace(config.refine, rounds=0)
        hub, *others = refine(corpora, anchors, None, settings, device, config.anchors)
        for other in others:
            if (name := other.language) in known and hidden[name].any():
                answers = Match(known[name][hidden[name]], {}).answers()
                ranking = rank(hub, other, answers, 5, RetrievalSettings(), str(device))
                correct[name].append(np.stack([ranking.hits(1), ranking.hits(5)]))
    scores = {}
    for language, parts in correct.items():
        first, five = np.concatenate(parts, axis=1)
        scores[language] = {"words": len(first), "p_at_1": percent(first), "p_at_5": percent(five)}
        logger.info(
            "%s: of %d known words, each hidden in turn, %.0f%% were translated rightly and "
            "%.0f%% had a right one among five candidates",
            language,
            *scores[language].values(),
        )
    return scores
