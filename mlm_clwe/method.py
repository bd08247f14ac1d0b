"""The method, from top to bottom. Each stage takes values and returns values, in memory.

    text -> corpora -> anchors -> joint LSTM -> its features -> fusion -> embeddings
    parallel lines -> links -^ ----------------------------------------------^

`train` runs the same stages, and keeps what each gives in a run folder.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import torch

from mlm_clwe.anchors.anchors import Anchors
from mlm_clwe.anchors.induce import induce_anchors
from mlm_clwe.anchors.views import counting_once
from mlm_clwe.config import Config
from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.corpus.known_pairs import Pairs
from mlm_clwe.embeddings import Embeddings
from mlm_clwe.lm.network import MultilingualLM
from mlm_clwe.parallel.learning import aligned_pairs, follow_lines
from mlm_clwe.refine.features import lm_features
from mlm_clwe.refine.fusion import fuse
from mlm_clwe.refine.procrustes import rotate_onto_hub
from mlm_clwe.tensors import analysis_device

if TYPE_CHECKING:
    from mlm_clwe.lm.module import JointLanguageModel


@counting_once()
def learn_embeddings(
    corpora: Sequence[Corpus], config: Config | None = None, known: Pairs | None = None
) -> list[Embeddings]:
    """One space for the words of all `corpora`, as `read_corpora` gives them."""
    config = config or Config()
    stages, device = config.stages, analysis_device(config.device)
    anchors = find_anchors(corpora, config, device, known) if stages.anchors else None
    network = train_lstm(corpora, anchors, config).network if stages.lstm else None
    return final_embeddings(corpora, anchors, network, config, device)


def find_anchors(
    corpora: Sequence[Corpus],
    config: Config,
    device: torch.device,
    known: Pairs | None = None,
    rejected: Pairs | None = None,
) -> Anchors:
    """Word pairs from the counts, and from the links of any parallel lines."""
    aligned = aligned_pairs(corpora, config.parallel)
    return induce_anchors(corpora, config.anchors, known, device, rejected, aligned)


def train_lstm(
    corpora: Sequence[Corpus], anchors: Anchors | None = None, config: Config | None = None
) -> "JointLanguageModel":
    """Forward and backward language models for all corpora, steered by the anchors."""
    from mlm_clwe.training import build_modules, build_trainer, fit, scale_for  # slow to load

    config = config or Config()
    trainer = build_trainer(config)
    model, data = build_modules(corpora, anchors, config, scale_for(trainer, corpora, config))
    fit(trainer, model, data)
    return model


def final_embeddings(
    corpora: Sequence[Corpus],
    anchors: Anchors | None,
    network: MultilingualLM | None,
    config: Config,
    device: torch.device,
) -> list[Embeddings]:
    """Join what the counts, the LSTM and any parallel lines know."""
    if network and not config.stages.refine:
        return network.embeddings()
    if network and not anchors:
        joined = rotate_onto_hub(network.embeddings(), config.refine, device)
    else:
        assert anchors, "the stages give anchors, a network or both"
        samples = (corpus.sample(config.anchors.max_tokens) for corpus in corpora)
        features = [lm_features(network.to(device), s, config.refine) for s in samples if network]
        joined = fuse(corpora, anchors, features, config.refine, config.anchors, device)
    return follow_lines(corpora, joined, config.parallel, config.anchors, device)
