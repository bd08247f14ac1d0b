"""The multilingual language model of Wada et al. (2019), with subwords and anchors."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from mlm_clwe.corpus.corpus import Vocabulary
from mlm_clwe.embeddings import Embeddings
from mlm_clwe.errors import ClweError
from mlm_clwe.lm.collator import Collator
from mlm_clwe.lm.dropout import dropout
from mlm_clwe.lm.exchange import AveragedGradients
from mlm_clwe.lm.losses import Losses
from mlm_clwe.lm.recurrent import TwoWayLSTM
from mlm_clwe.lm.replay import Replay
from mlm_clwe.lm.settings import ModelSettings
from mlm_clwe.lm.step import Step
from mlm_clwe.lm.swaps import AnchorSwaps
from mlm_clwe.lm.table import END, START, WordTable
from mlm_clwe.lm.walk import Sentences, Walk
from mlm_clwe.tensors import on_device


class MultilingualLM(nn.Module):
    """Forward and backward LSTMs for all languages, with word vectors and a softmax for each.

    `collator` makes its steps. Only dropout draws from torch's generator.
    """

    def __init__(self, vocabularies: Sequence[Vocabulary], settings: ModelSettings) -> None:
        super().__init__()
        self.settings = settings
        self.vocabularies = vocabularies
        self.languages = [each.language for each in vocabularies]
        self.sizes = [each.size for each in vocabularies]
        self.table = WordTable(vocabularies, settings)
        self.swaps = AnchorSwaps(int(self.table.first[-1]), settings.anchor_rate)
        self.collator = Collator(vocabularies, self.table, self.swaps, settings)
        self.lstm = TwoWayLSTM(settings)
        self.projection: nn.Module = nn.Identity()
        if settings.projection:
            self.projection = nn.Linear(settings.hidden_size, settings.embedding_size, bias=False)
        for parameter in self.parameters():
            nn.init.uniform_(parameter, -settings.init_range, settings.init_range)
        # Compositions scale these rows up by the pace, which leaves only their updates larger.
        self.table.weight.data[self.table.first_subword :] /= settings.subword_pace

        counts = self.collator.class_counts
        unigram = (torch.from_numpy(np.log(each / each.sum())).float() for each in counts)
        self.biases = nn.ParameterList(unigram if settings.output_bias else ())
        self.replay = Replay(Losses(self.lstm, self.projection, settings))

    def number_of(self, language: str) -> int:
        if language not in self.languages:
            known = ", ".join(self.languages)
            raise ClweError(f"the LSTM was not trained on {language}; it has {known}")
        return self.languages.index(language)

    def set_anchors(
        self, pairs: Mapping[int, Tensor | np.ndarray], weights: Mapping[int, Tensor | np.ndarray]
    ) -> None:
        """Replace the anchors: for a language, [n, 2] (id in language 0, own id) and n weights."""
        first = self.table.first
        symbols = [np.asarray(each) + first[[0, language]] for language, each in pairs.items()]
        self.swaps.set_pairs(
            np.concatenate([np.empty((0, 2), dtype=np.int64), *symbols]),
            np.concatenate([np.empty(0), *(np.asarray(weights[language]) for language in pairs)]),
        )

    @torch.no_grad()
    def start_from(self, language: int, vectors: Tensor) -> None:
        """Put each word's own row in the direction of its vector's first dimensions."""
        if length := self.settings.start_length:
            first, width = self.table.first[language], self.settings.embedding_size
            parts = self.table.composition[first : first + self.sizes[language]]
            rows = length * normalize(vectors[:, :width].float())
            self.table.weight[parts.indices[parts.indptr[:-1]], : rows.shape[1]] = rows

    def forward(self, step: Step) -> Tensor:
        """For each language, the cross-entropy summed over both directions and over its bags."""
        settings, (classes, *rows) = self.settings, step.lookup.tensors()
        vectors = self.table.parts(rows) if settings.drop_parts else self.table.compose(rows)
        if settings.output_bias:
            biases = torch.cat(list(self.biases)).index_select(0, classes)
        else:
            biases = vectors.new_zeros(len(classes))
        if step.is_shared:
            vectors, biases = AveragedGradients.apply(vectors, biases)
        # A symbol is composed, and dropped out, once.
        vectors = dropout(vectors, settings.embedding_dropout * self.training)
        if settings.drop_parts:
            vectors = self.table.sum_parts(vectors, rows)
        return self.replay(vectors, biases, step)

    def word_vectors(self, language: int, count: int | None = None) -> Tensor:
        """Input vectors of the first `count` words, rare ones too; by default the vocabulary."""
        first, unknown = self.table.first[language], self.table.first[language + 1] - 1
        count = self.sizes[language] if count is None else count
        return self.table(np.arange(first, min(first + count, unknown)))

    def embeddings(self) -> list[Embeddings]:
        return [
            each.embeddings(self.word_vectors(language).cpu().numpy())
            for language, each in enumerate(self.vocabularies)
        ]

    @torch.no_grad()
    def states(self, language: int, sentences: Sentences, before: bool = False) -> Tensor:
        """[sentences, longest, 2 * hidden]: both LSTMs just after each word; zero at padding.

        With `before`, each is taken a step earlier, as it predicts the word.
        """
        ids, lengths = sentences.flatten()
        walk, symbols = Walk(lengths), np.r_[ids + self.table.first[language], START, END]
        inputs, places = np.unique(symbols, return_inverse=True)
        directions = self.lstm(self.table(inputs), self._tensor(places[walk.reads]), walk.sizes)
        # Sorting puts each sentence's edge first, then the tokens in order.
        tokens = walk.predicts if before else walk.reads
        orders = self._tensor(np.argsort(tokens)[:, len(lengths) :])
        flat = torch.cat([each[order] for each, order in zip(directions, orders, strict=True)], 1)
        padded = flat.new_zeros(*sentences.tokens.shape, flat.shape[1])
        padded[self._tensor(np.arange(padded.shape[1]) < lengths[:, None])] = flat
        return padded

    def _tensor(self, array: np.ndarray) -> Tensor:
        return on_device(array, self.table.weight.device)
