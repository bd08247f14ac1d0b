"""The multilingual language model of Wada and Iwata (2019), with subwords and anchors."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from mlm_clwe.corpus.corpus import Vocabulary
from mlm_clwe.embeddings import Embeddings
from mlm_clwe.errors import ClweError
from mlm_clwe.lm.bags import keep_chances, other_words
from mlm_clwe.lm.dropout import dropout
from mlm_clwe.lm.recurrent import Packing, TwoWayLSTM
from mlm_clwe.lm.settings import ModelSettings
from mlm_clwe.lm.softmax import NegativeSampler, linear_cross_entropy
from mlm_clwe.lm.swaps import AnchorSwaps
from mlm_clwe.lm.table import END, START, WordTable
from mlm_clwe.tensors import on_device


class Sentences(NamedTuple):
    """Corpus ids, [sentences, longest], padded on the right with anything, and their lengths."""

    tokens: Tensor
    lengths: Tensor

    def flatten(self) -> tuple[np.ndarray, np.ndarray]:
        """The ids without padding, and the lengths."""
        tokens, lengths = self.tokens.cpu().numpy(), self.lengths.cpu().numpy()
        return tokens[np.arange(tokens.shape[1]) < lengths[:, None]].astype(np.int64), lengths


class _Walk:
    """Where each direction stands at each packed position, as indices into the flat tokens.

    The indices -2 and -1 are a sentence's two edges, so callers append their values to the tokens.
    """

    def __init__(self, lengths: np.ndarray) -> None:
        self.packing = Packing(lengths + 1)
        step, length = self.packing.step, lengths[self.packing.sequence]
        first = (lengths.cumsum() - lengths)[self.packing.sequence]
        ahead = np.stack([first + step, first + length - 1 - step])
        self.reads = np.where(step == 0, [[-2], [-1]], ahead + [[-1], [1]])
        self.predicts = np.where(step == length, [[-1], [-2]], ahead)


class SoftmaxCandidates(NamedTuple):
    """One language's softmax in one step: the negatives, then the targets not among them."""

    symbols: np.ndarray
    bias: Tensor
    targets: Tensor  # Indices into `symbols`, one for each prediction.
    corrections: Tensor  # One for each negative.


class MultilingualLM(nn.Module):
    """Forward and backward LSTMs for all languages, with word vectors and a softmax for each.

    A step's indices are worked out on the CPU, and only the vectors that it needs are composed, so
    with a sampled softmax its cost follows the batch and not the vocabulary. All randomness comes
    from torch's global generator.
    """

    def __init__(self, vocabularies: Sequence[Vocabulary], settings: ModelSettings) -> None:
        super().__init__()
        self.settings = settings
        self.vocabularies = vocabularies
        self.languages = [each.language for each in vocabularies]
        self.sizes = [each.size for each in vocabularies]
        self.table = WordTable(vocabularies, settings)
        self.swaps = AnchorSwaps(int(self.table.first[-1]), settings.anchor_rate)
        self.bag_chances = [
            keep_chances(each.counts, settings.bag_thinning) for each in vocabularies
        ]
        self.lstm = TwoWayLSTM(settings)
        self.projection: nn.Module = nn.Identity()
        if settings.projection:
            self.projection = nn.Linear(settings.hidden_size, settings.embedding_size, bias=False)
        for parameter in self.parameters():
            nn.init.uniform_(parameter, -settings.init_range, settings.init_range)
        # Compositions scale these rows up by the pace, which leaves only their updates larger.
        self.table.weight.data[self.table.first_subword :] /= settings.subword_pace

        counts = [_class_counts(each, edges=1 + settings.tied) for each in vocabularies]
        self.samplers = [
            NegativeSampler(each, settings.negatives, settings.negative_power)
            if 0 < settings.negatives < len(each)
            else None
            for each in counts
        ]
        unigram = (torch.from_numpy(np.log(each / each.sum())).float() for each in counts)
        self.biases = nn.ParameterList(unigram if settings.output_bias else ())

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

    def forward(self, batch: Sequence[Sentences]) -> tuple[Tensor, Tensor]:
        """For each language, the cross-entropy summed over both directions, and its term count.

        In training the sum includes the bag-of-words loss, if that has a weight.
        """
        ids, lengths = zip(*(sentences.flatten() for sentences in batch), strict=True)
        walk = _Walk(np.concatenate(lengths))
        languages = np.arange(len(batch))
        language_at = np.tile(languages.repeat(list(map(len, lengths)))[walk.packing.sequence], 2)
        positions = [np.flatnonzero(language_at == language) for language in languages]

        symbols = np.concatenate([each + self.table.first[i] for i, each in enumerate(ids)])
        if self.training:
            symbols = self.swaps(symbols)
        inputs, reads = _distinct_reads(symbols, walk)

        # Classes count from the end for a sentence's edges; an untied model has one for both.
        edges = [-1, -2] if self.settings.tied else [-1, -1]
        known = [np.minimum(each, size) for each, size in zip(ids, self.sizes, strict=True)]
        targets = np.concatenate([*known, edges])[walk.predicts.ravel()]
        softmaxes = [self._candidates(i, targets[at]) for i, at in enumerate(positions)]

        read_vectors, *class_vectors = self._vectors([inputs, *(c.symbols for c in softmaxes)])
        states = torch.cat(self.lstm(read_vectors, self._tensor(reads), walk.packing.sizes))
        counts = [len(at) for at in positions]
        by_language = states.index_select(0, self._tensor(np.concatenate(positions))).split(counts)
        losses = list(map(self._loss, by_language, class_vectors, softmaxes))
        if self.training and self.settings.bag_weight:
            kept, bags = self._bags(ids, lengths, read_vectors, np.searchsorted(inputs, symbols))
            predicted = walk.predicts[0]
            for language, at in enumerate(positions):
                # The forward direction comes first, and has each token as a target once.
                tokens = predicted[at[at < len(predicted)]]
                rows = np.flatnonzero(np.isin(tokens, kept))
                contexts = bags.index_select(0, self._tensor(np.searchsorted(kept, tokens[rows])))
                loss = self._bag_loss(contexts, class_vectors[language], softmaxes[language], rows)
                losses[language] = losses[language] + loss
        return torch.stack(losses), self._tensor(np.array(counts))

    @torch.no_grad()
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

    def states(self, language: int, sentences: Sentences, before: bool = False) -> Tensor:
        """[sentences, longest, 2 * hidden]: both LSTMs just after each word; zero at padding.

        With `before`, each is taken a step earlier, as it predicts the word.
        """
        ids, lengths = sentences.flatten()
        walk = _Walk(lengths)
        inputs, reads = _distinct_reads(ids + self.table.first[language], walk)
        directions = self.lstm(self.table(inputs), self._tensor(reads), walk.packing.sizes)
        # Sorting puts each sentence's edge first, then the tokens in order.
        tokens = walk.predicts if before else walk.reads
        orders = self._tensor(np.argsort(tokens)[:, len(lengths) :])
        flat = torch.cat([each[order] for each, order in zip(directions, orders, strict=True)], 1)
        padded = flat.new_zeros(*sentences.tokens.shape, flat.shape[1])
        padded[self._tensor(np.arange(padded.shape[1]) < lengths[:, None])] = flat
        return padded

    def _candidates(self, language: int, targets: np.ndarray) -> SoftmaxCandidates:
        symbols, sampler = self.table.classes[language], self.samplers[language]
        places = targets % len(symbols)
        if self.training and sampler:
            drawn, corrections = sampler.draw()
            classes = np.r_[drawn, np.setdiff1d(places, drawn)]
            order = classes.argsort()
            places = order[np.searchsorted(classes[order], places)]
        else:
            classes, corrections = np.arange(len(symbols)), np.zeros(len(symbols))
        if self.settings.output_bias:
            bias = self.biases[language].index_select(0, self._tensor(classes))
        else:
            bias = self.table.weight.new_zeros(len(classes))
        shifts = on_device(corrections, bias.device, bias.dtype)
        return SoftmaxCandidates(symbols[classes], bias, self._tensor(places), shifts)

    def _loss(self, states: Tensor, vectors: Tensor, candidates: SoftmaxCandidates) -> Tensor:
        if isinstance(self.projection, nn.Linear):
            # (states @ P.T) @ vectors.T is states @ (vectors @ P).T, so project the fewer.
            if len(vectors) < len(states) and states.shape[1] <= vectors.shape[1]:
                vectors = vectors @ self.projection.weight
            else:
                states = self.projection(states)
        _, bias, targets, corrections = candidates
        return linear_cross_entropy(states, vectors, bias, targets, corrections)

    def _bags(
        self,
        ids: Sequence[np.ndarray],
        lengths: Sequence[np.ndarray],
        vectors: Tensor,
        places: np.ndarray,
    ) -> tuple[np.ndarray, Tensor]:
        """The flat tokens that stand in bags in this step, and each one's bag of other words."""
        chances = np.concatenate([self.bag_chances[i][each] for i, each in enumerate(ids)])
        kept = np.flatnonzero(torch.rand(len(chances)).numpy() < chances)
        sentences = np.searchsorted(np.concatenate(lengths).cumsum(), kept, "right")
        members = vectors.index_select(0, self._tensor(places[kept]))
        return kept, other_words(members, sentences, self.settings.bag_length_power)

    def _bag_loss(
        self, bags: Tensor, vectors: Tensor, candidates: SoftmaxCandidates, rows: np.ndarray
    ) -> Tensor:
        # Thinning flattens the frequencies to about their square root.
        bias, targets = candidates.bias.detach() / 2, candidates.targets[self._tensor(rows)]
        loss = linear_cross_entropy(bags, vectors, bias, targets, candidates.corrections)
        return self.settings.bag_weight * loss

    def _vectors(self, groups: Sequence[np.ndarray]) -> Sequence[Tensor]:
        """The vectors of each group of symbols. A symbol is composed, and dropped out, once."""
        symbols, places = np.unique(np.concatenate(groups), return_inverse=True)
        rate = self.settings.embedding_dropout * self.training
        if self.settings.drop_parts:
            vectors = self.table.with_dropped_parts(symbols, rate)
        else:
            vectors = dropout(self.table(symbols), rate)
        return vectors.index_select(0, self._tensor(places)).split(list(map(len, groups)))

    def _tensor(self, array: np.ndarray) -> Tensor:
        return on_device(array, self.table.weight.device)


def _distinct_reads(symbols: np.ndarray, walk: _Walk) -> tuple[np.ndarray, np.ndarray]:
    """The distinct input symbols, and which of them each direction reads at each position."""
    distinct, places = np.unique(np.r_[symbols, START, END], return_inverse=True)
    return distinct, places[walk.reads]


def _class_counts(vocabulary: Vocabulary, edges: int) -> np.ndarray:
    """How often each softmax class is a target. An edge is taken to be like the commonest word."""
    counts, size = np.asarray(vocabulary.counts), vocabulary.size
    return np.maximum(np.r_[counts[:size], counts[size:].sum(), [counts.max()] * edges], 1)
