"""Read out what the trained language model knows of each word."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import normalize

from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.lm.network import MultilingualLM
from mlm_clwe.lm.plan import in_batches
from mlm_clwe.mapping.normalise import centred
from mlm_clwe.refine.settings import RefineSettings


class LMFeatures(NamedTuple):
    """Two rows of unit length from the language model for each word of one vocabulary."""

    vectors: Tensor
    states: Tensor


@torch.no_grad()
def lm_features(
    network: MultilingualLM, corpus: Corpus, settings: RefineSettings | None = None
) -> LMFeatures:
    """A word's own vector, and the states in which the two LSTMs usually meet it in `corpus`.

    Training drew the vector towards the word's anchor, right or wrong. The states come before
    the word is read, so they are a second opinion.
    """
    settings, language = settings or RefineSettings(), network.number_of(corpus.language)
    forward, backward = _summed_states(network.eval(), language, corpus).chunk(2, dim=1)
    is_met = forward.any(dim=1, keepdim=True)
    vectors = centred(network.word_vectors(language))
    if network.settings.tied:
        predicted = centred(network.projection(forward + backward))
        vectors += settings.predicted_weight * is_met * predicted
    states = is_met * torch.cat([centred(forward), centred(backward)], dim=1)
    return LMFeatures(normalize(vectors), normalize(states))


def _summed_states(network: MultilingualLM, language: int, corpus: Corpus) -> Tensor:
    # The last row collects the words outside the vocabulary.
    sums = network.table.weight.new_zeros(corpus.size + 1, 2 * network.settings.hidden_size)
    for _, batch in in_batches(corpus, sums.device):
        rows = batch.tokens.clamp(max=corpus.size).flatten().to(sums.device)
        sums.index_add_(0, rows, network.states(language, batch, before=True).flatten(0, 1))
    return sums[:-1]
