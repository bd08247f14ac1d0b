"""Draw mapped words towards their translations, one by one (Zhang et al., 2020)."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import torch
from scipy import sparse

from mlm_clwe.embeddings import Embeddings, unit_rows
from mlm_clwe.mapping.induction import induce
from mlm_clwe.mapping.settings import RetrofitSettings

_ROUNDS = 10


def retrofit(
    aligned: Sequence[Embeddings],
    dictionaries: Mapping[str, np.ndarray],
    settings: RetrofitSettings,
) -> list[Embeddings]:
    """Each word ends between its own vector and the mean of its translations' new ones.

    A linear map cannot fit its own dictionary. This does, and the mutual neighbours that join the
    dictionary keep the other words from being left behind.
    """
    matrices = [unit_rows(each.matrix) for each in aligned]
    starts = np.cumsum([0, *map(len, matrices)])
    edges = []
    for number, each in enumerate(aligned[1:], 1):
        pairs = [dictionaries.get(each.language, np.zeros((0, 2), np.int64))]
        if settings.words:
            hub, own = (torch.from_numpy(matrices[n][: settings.words]) for n in (0, number))
            pairs.append(induce(hub, own).pairs.numpy())
        edges.append(np.concatenate(pairs) + [0, starts[number]])
    ends = np.concatenate(edges).T
    graph = sparse.csr_array((np.ones(ends.shape[1], np.float32), ends), shape=(starts[-1],) * 2)
    graph = (graph + graph.T).sign()
    linked = np.flatnonzero(degrees := graph.sum(axis=1))
    means = sparse.diags_array(1 / degrees[linked]) @ graph[linked]

    rows = np.concatenate(matrices)
    original = rows[linked]
    for _ in range(_ROUNDS):
        rows[linked] = (original + settings.pull * (means @ rows)) / (1 + settings.pull)
    parts = np.split(rows, starts[1:-1])
    return [replace(each, matrix=part) for each, part in zip(aligned, parts, strict=True)]
