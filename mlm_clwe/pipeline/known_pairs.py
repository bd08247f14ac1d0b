"""What a run does with the user's dictionary, besides learning from it."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch

from mlm_clwe.config import Config
from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.corpus.known_pairs import Pairs, certain_pairs
from mlm_clwe.evaluation.ranking import rank
from mlm_clwe.evaluation.statistics import percent
from mlm_clwe.io.lexicon import Lexicon, Match
from mlm_clwe.method import final_embeddings, find_anchors
from mlm_clwe.retrieval.settings import RetrievalSettings
from mlm_clwe.run.answers import Answers

FOLDS = 2  # each costs a count stage

logger = logging.getLogger(__name__)


def known_answers(lexicons: Mapping[str, Lexicon], corpora: Sequence[Corpus]) -> Answers:
    """The pairs as look-ups and reviews know them."""
    answers, hub = Answers(), corpora[0].language
    for language, lexicon in lexicons.items():
        for word, translation in certain_pairs(lexicon, corpora, language):
            answers.add(hub, word, language, translation, True)
    return answers


def cross_validate(
    corpora: Sequence[Corpus], known: Pairs, config: Config, device: torch.device
) -> dict[str, dict[str, Any]]:
    """Accuracy on known words that a run of the count stage was not told, by language.

    The language model takes no part, as it has seen every pair. All the translations of a word
    are hidden together.
    """
    words = np.unique(np.concatenate([pairs[:, 0] for pairs in known.values()]))
    correct: dict[str, list[np.ndarray]] = {language: [] for language in known}
    for fold in range(min(FOLDS, len(words))):
        logger.info("Cross-validating on the known pairs, part %d of %d", fold + 1, FOLDS)
        hidden = {name: np.isin(pairs[:, 0], words[fold::FOLDS]) for name, pairs in known.items()}
        told = {name: pairs[~hidden[name]] for name, pairs in known.items()}
        anchors = find_anchors(corpora, config, device, told)
        hub, *others = final_embeddings(corpora, anchors, None, config, device)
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
