"""A text's vector as a weighted mean of the shared LSTMs' states."""

from collections.abc import Sequence

import numpy as np
import torch

from mlm_clwe.corpus.cache import load_corpus
from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.embeddings import unit_rows
from mlm_clwe.errors import ClweError
from mlm_clwe.evaluation.spaces import Space
from mlm_clwe.lm.checkpoint import Checkpoint
from mlm_clwe.lm.network import MultilingualLM
from mlm_clwe.lm.plan import in_batches
from mlm_clwe.run.layout import CHECKPOINT, TOKENS
from mlm_clwe.sentences.pooling import word_weights

_CHUNK = 100
_CENTRE_TOKENS = 20_000


def pool_states(space: Space, texts: Sequence[Sequence[str]]) -> np.ndarray:
    """Like `pool_words`; the language's centre is measured on a sample of its training text."""
    if space.run is None:
        raise ClweError("vector files hold no LSTM; the method lstm needs a run made by `train`")
    folder = space.run.folder
    if not (folder / CHECKPOINT).is_file():
        raise ClweError(f"{folder}: holds no language model; `train` makes one, unless --no-lstm")
    network = Checkpoint(folder / CHECKPOINT).network()
    if space.language not in network.languages:
        raise ClweError(f"{folder}: its LSTM was not trained on {space.language}; pool words")
    corpus = load_corpus(folder / TOKENS / space.language)
    sums, totals = _weighted_states(network, corpus.sample(_CENTRE_TOKENS))
    centre = (sums / totals).mean(axis=0)

    # A document is read in chunks about as long as the longest training sentences.
    places = [(n, at) for n, text in enumerate(texts) for at in range(0, len(text), _CHUNK)]
    chunks = corpus.encode([texts[number][at : at + _CHUNK] for number, at in places])
    owners = np.array([number for number, _ in places], np.int64)
    sums, totals = _weighted_states(network, chunks)
    pooled = np.zeros((len(texts), len(centre)), np.float32)
    np.add.at(pooled, owners, sums - totals * centre)
    with_known_words = owners[chunks.sentence_numbers()[chunks.tokens < len(corpus.words)]]
    return unit_rows(pooled * np.isin(np.arange(len(texts)), with_known_words)[:, None])


@torch.no_grad()
def _weighted_states(network: MultilingualLM, text: Corpus) -> tuple[np.ndarray, np.ndarray]:
    """Each sentence's weighted sum of states, and a column of the weights' sums."""
    sums = np.zeros((text.sentences, 2 * network.settings.hidden_size), np.float32)
    totals = np.zeros((text.sentences, 1), np.float32)
    for sentences, batch in in_batches(text, torch.device("cpu")):
        weights = word_weights(batch.tokens.numpy(), text.size)[1].astype(np.float32)
        weights *= np.arange(weights.shape[1]) < batch.lengths.numpy()[:, None]
        states = network.states(network.number_of(text.language), batch).numpy()
        sums[sentences] = np.einsum("bt,bth->bh", weights, states)
        totals[sentences, 0] = weights.sum(axis=1)
    return sums, totals
