"""A text's vector as a weighted mean of the shared LSTMs' states."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence

from mlm_clwe.core.embeddings import unit_rows
from mlm_clwe.core.errors import ClweError
from mlm_clwe.corpus.cache import load_corpus, stored_languages
from mlm_clwe.evaluation.spaces import Space
from mlm_clwe.lm.model import MultilingualLM, Sentences
from mlm_clwe.sentences.pooling import word_weights
from mlm_clwe.training.checkpoint import load_model
from mlm_clwe.training.folder import TOKENS

_CHUNK, _BATCH = 100, 128
_CENTRE_SENTENCES = 1000


def pool_states(space: Space, texts: Sequence[Sequence[str]]) -> np.ndarray:
    """Like `pool_words`; the language's centre is measured on a sample of its training text."""
    if space.run is None:
        raise ClweError("vector files hold no LSTM; the method lstm needs a run made by `train`")
    folder = space.run.folder
    model = load_model(folder)
    trained = stored_languages(folder / TOKENS)[: len(model.sizes)]
    if space.language not in trained:
        raise ClweError(f"{folder}: its LSTM was not trained on {space.language}; pool words")
    language, corpus = trained.index(space.language), load_corpus(folder / TOKENS / space.language)

    step = corpus.sentences // _CENTRE_SENTENCES + 1
    spans = zip(corpus.offsets[:-1:step], corpus.offsets[1::step], strict=True)
    sample = [corpus.tokens[start:end].tolist() for start, end in spans]
    centre = _mean_states(model, language, sample).mean(axis=0)
    index = {word: row for row, word in enumerate(corpus.words)}
    ids = [[index.get(word, len(index)) for word in text] for text in texts]
    known = np.array([any(row < len(index) for row in text) for text in ids], dtype=bool)
    return unit_rows((_mean_states(model, language, ids) - centre) * known[:, None])


@torch.no_grad()
def _mean_states(model: MultilingualLM, language: int, texts: Sequence[list[int]]) -> np.ndarray:
    """A document is read in chunks about as long as the longest training sentences."""
    chunks = [
        (number, torch.tensor(text[start : start + _CHUNK]))
        for number, text in enumerate(texts)
        for start in range(0, len(text), _CHUNK)
    ]
    sums = np.zeros((len(texts), 2 * model.settings.hidden_size), dtype=np.float32)
    totals = np.zeros(len(texts), dtype=np.float32)
    for start in range(0, len(chunks), _BATCH):
        owners, ids = map(list, zip(*chunks[start : start + _BATCH], strict=True))
        batch = Sentences(pad_sequence(ids, batch_first=True), torch.tensor(list(map(len, ids))))
        weights = word_weights(batch.tokens.numpy(), model.sizes[language])[1]
        weights *= np.arange(weights.shape[1]) < batch.lengths.numpy()[:, None]
        states = model.states(language, batch).numpy()
        np.add.at(sums, owners, np.einsum("bt,bth->bh", weights.astype(np.float32), states))
        np.add.at(totals, owners, weights.sum(axis=1))
    return sums / np.where(totals > 0, totals, 1)[:, None]
