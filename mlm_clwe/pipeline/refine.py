"""The post-hoc step: from the trained network and the anchors to the exported vectors."""

from collections.abc import Sequence

import torch

from mlm_clwe.anchors.anchors import Anchors
from mlm_clwe.anchors.fusion import fuse
from mlm_clwe.anchors.profiles import centred
from mlm_clwe.anchors.settings import AnchorSettings, RefineSettings
from mlm_clwe.core.embeddings import Embeddings
from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.lm.model import MultilingualLM
from mlm_clwe.mapping.self_learning import refine_spaces
from mlm_clwe.mapping.settings import SelfLearningSettings


def refine(
    corpora: Sequence[Corpus],
    anchors: Anchors | None,
    model: MultilingualLM | None,
    settings: RefineSettings,
    device: torch.device,
    counting: AnchorSettings,
) -> list[Embeddings]:
    """Without anchors this is plain Procrustes self-learning on the network's vectors."""
    trained = [model.word_vectors(n).to(device) for n in range(len(corpora))] if model else []
    if anchors:
        spaces = fuse(corpora, anchors, trained, counting, settings, device)
    else:
        learning = SelfLearningSettings(words=settings.words)
        spaces = refine_spaces([centred(vectors) for vectors in trained], learning)
    return [
        Embeddings(corpus.language, corpus.vocabulary, space.cpu().numpy())
        for corpus, space in zip(corpora, spaces, strict=True)
    ]
