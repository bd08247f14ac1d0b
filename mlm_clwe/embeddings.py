"""One language's word vectors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mlm_clwe.errors import ClweError
from mlm_clwe.text.policy import TextPolicy


@dataclass(frozen=True, eq=False, repr=False)
class Embeddings:
    """Unique words, most frequent first, and a float32 matrix with a row for each."""

    language: str
    words: Sequence[str]
    matrix: np.ndarray
    policy: TextPolicy | None = None
    """How text becomes these words, where that is known, as it is for a run's."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "matrix", np.asarray(self.matrix, dtype=np.float32))
        if self.matrix.ndim != 2 or len(self.matrix) != len(self.words):
            raise ClweError(
                f"{self.language}: {len(self.words)} words, "
                f"but a matrix of shape {self.matrix.shape}"
            )
        if len(self.index) != len(self.words):
            raise ClweError(f"{self.language}: a word has more than one vector")

    @cached_property
    def index(self) -> dict[str, int]:
        """The row of each word."""
        return {word: row for row, word in enumerate(self.words)}

    @property
    def dimensions(self) -> int:
        return self.matrix.shape[1]

    @property
    def text_policy(self) -> TextPolicy:
        """`policy`, or else the usual one for the language."""
        return self.policy or TextPolicy(self.language)

    def head(self, count: int | None) -> "Embeddings":
        """The `count` most frequent words."""
        return replace(self, words=self.words[:count], matrix=self.matrix[:count])

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: object) -> bool:
        return word in self.index

    def __getitem__(self, word: str) -> np.ndarray:
        return self.matrix[self.index[word]]

    def __repr__(self) -> str:
        return f"Embeddings({self.language!r}, {len(self)} words, {self.dimensions} dimensions)"


def check_one_space(first: Embeddings, second: Embeddings) -> None:
    if first.dimensions != second.dimensions:
        raise ClweError(
            f"{first.language} has {first.dimensions} dimensions and {second.language} has "
            f"{second.dimensions}, so they are not in one space; align them first"
        )


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    """Scale each row to length 1. Zero rows stay zero."""
    lengths = np.linalg.norm(matrix, axis=-1, keepdims=True)
    return matrix / np.where(lengths > 0, lengths, 1)
