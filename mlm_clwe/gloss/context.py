"""How well a meaning fits a word's place in its sentence, by the shared LSTM.

The LSTMs read the sentence in its own language. As all languages share them, their states can be
put to the other language's softmax, which then says what that language would have there.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.lm.network import MultilingualLM
from mlm_clwe.lm.plan import in_batches

_STRETCH = 200  # words that are read as one sentence, at most
_BAG_WEIGHT = 0.55


@torch.no_grad()
def context_scores(
    network: MultilingualLM,
    sentences: Sequence[Sequence[str]],
    candidates: np.ndarray,
    source: str,
    target: str,
) -> np.ndarray:
    """A logit for each of [tokens, candidates], which are ids of the target language."""
    own, other = network.number_of(source), network.number_of(target)
    parts = [each[at : at + _STRETCH] for each in sentences for at in range(0, len(each), _STRETCH)]
    text = network.vocabularies[own].encode(parts)
    classes, places = np.unique(candidates.clip(max=network.sizes[other]), return_inverse=True)
    vectors = network.table(network.table.classes[other][classes])
    scores = np.zeros(candidates.shape, np.float32)
    for numbers, batch in in_batches(text, torch.device("cpu")):
        lines, columns = np.nonzero(
            np.arange(batch.tokens.shape[1]) < batch.lengths.numpy()[:, None]
        )
        forward, backward = network.states(own, batch, before=True)[lines, columns].chunk(2, dim=1)
        expected = network.projection((forward + backward) / 2)
        if network.settings.bag_weight:
            expected += _BAG_WEIGHT * _other_words(network, text.select(numbers))
        tokens = text.offsets[numbers[lines]] + columns
        scores[tokens] = torch.einsum("td,tcd->tc", expected, vectors[places[tokens]]).numpy()
    if network.settings.output_bias:
        scores += network.biases[other].numpy()[classes][places]
    return scores


def _other_words(network: MultilingualLM, text: Corpus) -> Tensor:
    """For each token, the bag of its sentence's other words that training would give on average."""
    language, lines = network.number_of(text.language), torch.tensor(text.sentence_numbers()).long()
    chances = np.r_[network.collator.bag_chances[language][: len(text.words)], 0][text.tokens]
    own = network.table(network.table.first[language] + text.tokens.astype(np.int64))
    own = torch.tensor(chances).float()[:, None] * torch.cat([own, torch.ones(len(own), 1)], dim=1)
    others = own.new_zeros(text.sentences, own.shape[1]).index_add_(0, lines, own)[lines] - own
    return others[:, :-1] / others[:, -1:].clamp(min=1) ** network.settings.bag_length_power
