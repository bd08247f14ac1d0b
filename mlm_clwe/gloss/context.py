"""Choosing among a word's meanings with the shared LSTM.

The LSTMs first read the sentence in its own language. As all languages share them, their states
can be put to the other language's softmax, which says what that language would have in the word's
place. Then they read the meanings so chosen, which makes neighbours agree.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.lm.network import MultilingualLM
from mlm_clwe.lm.plan import in_batches

_STRETCH = 200  # words that are read as one sentence, at most
# Beside 1 for the prior.
_LSTM_WEIGHT, _BAG_WEIGHT, _COSINE_WEIGHT, _FREQUENCY_WEIGHT = 0.7, 0.5, 5.0, 0.7


@torch.no_grad()
def choose(
    network: MultilingualLM,
    sentences: Sequence[Sequence[str]],
    candidates: np.ndarray,
    priors: np.ndarray,
    source: str,
    target: str,
) -> np.ndarray:
    """The best column for each token. `candidates` are ids of the target language, and `priors`
    their log weights out of context; both are [tokens, candidates]."""
    own, other = network.number_of(source), network.number_of(target)
    parts = [each[at : at + _STRETCH] for each in sentences for at in range(0, len(each), _STRETCH)]
    text, table = network.vocabularies[own].encode(parts), network.table
    classes, places = np.unique(candidates.clip(max=network.sizes[other]), return_inverse=True)
    outputs, inputs = table(table.classes[other][classes]), table(table.first[other] + classes)
    directions = normalize(inputs - network.word_vectors(other).mean(0))
    centre = network.word_vectors(own).mean(0)

    # Confidences favour a dictionary's base forms, and a text has the forms that are common.
    vocabulary = network.vocabularies[other]
    counts = np.r_[vocabulary.counts[: vocabulary.size], 1].clip(min=1)
    usual = _FREQUENCY_WEIGHT * np.log(counts[classes])
    if network.settings.output_bias:
        usual += _LSTM_WEIGHT * network.biases[other].numpy()[classes]

    choices = np.zeros(len(candidates), np.int64)
    for numbers, batch in in_batches(text, torch.device("cpu")):
        is_word = torch.arange(batch.tokens.shape[1]) < batch.lengths[:, None]
        lines, columns = np.nonzero(is_word.numpy())
        tokens, part = text.offsets[numbers[lines]] + columns, text.select(numbers)
        rows, words = places[tokens], table(table.first[own] + part.tokens.astype(np.int64))
        is_listed = torch.tensor(part.tokens < len(text.words))[:, None]
        fixed, meanings = priors[tokens] + usual[rows], outputs[rows]
        fixed += _COSINE_WEIGHT * _dot(is_listed * normalize(words - centre), directions[rows])
        if network.settings.bag_weight:
            fixed += _BAG_WEIGHT * _dot(_other_words(network, part, words), meanings)
        for language in (own, other):
            states = network.states(language, batch, before=True)[is_word]
            expected = network.projection(states.unflatten(1, (2, -1)).mean(1))
            choices[tokens] = (fixed + _LSTM_WEIGHT * _dot(expected, meanings)).argmax(axis=1)
            draft = torch.tensor(candidates[tokens, choices[tokens]])
            batch = batch._replace(tokens=batch.tokens.masked_scatter(is_word, draft))
    return choices


def _dot(queries: Tensor, candidates: Tensor) -> np.ndarray:
    return torch.einsum("td,tcd->tc", queries, candidates).numpy()


def _other_words(network: MultilingualLM, text: Corpus, vectors: Tensor) -> Tensor:
    """For each token, the bag of its sentence's other words that training would give on average."""
    language, lines = network.number_of(text.language), torch.tensor(text.sentence_numbers()).long()
    chances = np.r_[network.collator.bag_chances[language][: len(text.words)], 0][text.tokens]
    counted = torch.cat([vectors, torch.ones(len(vectors), 1)], dim=1)
    own = torch.tensor(chances).float()[:, None] * counted
    others = own.new_zeros(text.sentences, own.shape[1]).index_add_(0, lines, own)[lines] - own
    return others[:, :-1] / others[:, -1:].clamp(min=1) ** network.settings.bag_length_power
