"""Refinement without anchors: Procrustes self-learning on the language model's own vectors."""

from collections.abc import Sequence
from dataclasses import replace

import torch

from mlm_clwe.embeddings import Embeddings
from mlm_clwe.mapping.normalise import centred
from mlm_clwe.mapping.self_learning import refine_spaces
from mlm_clwe.mapping.settings import SelfLearningSettings
from mlm_clwe.refine.settings import RefineSettings


def rotate_onto_hub(
    embeddings: Sequence[Embeddings], settings: RefineSettings, device: torch.device
) -> list[Embeddings]:
    spaces = [centred(torch.tensor(each.matrix, device=device)) for each in embeddings]
    spaces = refine_spaces(spaces, SelfLearningSettings(words=settings.words))
    return [
        replace(each, matrix=space.cpu().numpy())
        for each, space in zip(embeddings, spaces, strict=True)
    ]
