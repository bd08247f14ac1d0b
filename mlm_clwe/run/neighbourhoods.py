"""The part of CSLS that involves whole vocabularies, computed once so that look-ups are quick."""

import numpy as np
import torch

from mlm_clwe.embeddings import Embeddings
from mlm_clwe.retrieval.csls import bar_zero_vectors, unit_tensor
from mlm_clwe.retrieval.scaling import NEIGHBOURS
from mlm_clwe.retrieval.topk import Matches, top_k, top_k_both
from mlm_clwe.run.lookup import Neighbourhoods, reverse_choices

# Past this many word pairs, neighbours are sought among the most frequent words only.
EXACT_PAIRS = 25_000**2
FREQUENT_WORDS = 10_000


def _neighbourhoods(
    words: Embeddings, near: Matches, own: torch.Tensor, others: torch.Tensor, reference: int
) -> Neighbourhoods:
    parts = (near.indices, near.scores, own, others[near.indices])
    choices = reverse_choices(*(part.cpu().numpy() for part in parts))
    lengths = np.sqrt(np.einsum("ij,ij->i", words.matrix, words.matrix))
    lengths[lengths == 0] = 1
    return Neighbourhoods(lengths, own.cpu().numpy(), *choices, np.array(reference))


def find_neighbourhoods(
    source: Embeddings, target: Embeddings, device: torch.device
) -> tuple[Neighbourhoods, Neighbourhoods]:
    """For searches from source to target, and for searches back."""
    x, z = unit_tensor(source.matrix, device), unit_tensor(target.matrix, device)
    if len(x) * len(z) <= EXACT_PAIRS:
        x_head, z_head = x, z
        near_x, near_z = top_k_both(x, z, NEIGHBOURS)
    else:
        x_head, z_head = x[:FREQUENT_WORDS], z[:FREQUENT_WORDS]
        near_x, near_z = top_k(x, z_head, NEIGHBOURS), top_k(z, x_head, NEIGHBOURS)
    x_penalties = bar_zero_vectors(near_x.scores.mean(1), x)
    z_penalties = bar_zero_vectors(near_z.scores.mean(1), z)
    return (
        _neighbourhoods(target, near_z, z_penalties, x_penalties, len(z_head)),
        _neighbourhoods(source, near_x, x_penalties, z_penalties, len(x_head)),
    )
