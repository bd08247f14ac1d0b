"""The first stage: tokens and anchors. It does only what the run folder still lacks."""

from collections.abc import Sequence

import numpy as np
import torch

from mlm_clwe.anchors.induce import induce_anchors
from mlm_clwe.core.errors import ClweError
from mlm_clwe.core.files import atomic_folder
from mlm_clwe.corpus.cache import LANGUAGES_FILE, load_corpora, load_policies
from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.corpus.prepare import prepare_corpora
from mlm_clwe.training.config import Config
from mlm_clwe.training.folder import ANCHORS, CHECKPOINT, TOKENS, known_pairs, release
from mlm_clwe.training.hardware import run_device


def prepare(config: Config) -> None:
    """The caller has claimed and locked the folder."""
    folder = config.folder
    try:
        if not (folder / TOKENS / LANGUAGES_FILE).exists():
            prepare_corpora(config.data.corpora, config.corpus, folder / TOKENS, _kept(config))
        if config.stages.anchors and not (folder / ANCHORS).exists():
            corpora = load_corpora(folder / TOKENS)
            known = known_ids(config, corpora) or None
            torch.manual_seed(config.seed)
            anchors = induce_anchors(corpora, config.anchors, known, run_device(config))
            with atomic_folder(folder / ANCHORS) as draft:
                anchors.save(draft)
    except ClweError:
        if not (folder / ANCHORS).exists() and not (folder / CHECKPOINT).exists():
            release(folder)
        raise


def known_ids(config: Config, corpora: Sequence[Corpus]) -> dict[str, np.ndarray]:
    """The user's pairs as (hub id, own id), for each language that has a dictionary."""
    policies, hub = load_policies(config.folder / TOKENS), corpora[0]
    words = {corpus.language: corpus.vocabulary for corpus in corpora}
    return {
        language: lexicon.match(
            hub.vocabulary, words[language], policies[hub.language], policies[language]
        ).pairs
        for language, lexicon in known_pairs(config).items()
    }


def _kept(config: Config) -> dict[str, set[str]]:
    kept: dict[str, set[str]] = {language: set() for language in config.languages}
    for language, lexicon in known_pairs(config).items():
        kept[config.languages[0]].update(hub_word for hub_word, _ in lexicon.pairs)
        kept[language].update(word for _, word in lexicon.pairs)
    return kept
