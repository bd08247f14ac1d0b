"""A run's vectors as a torch embedding table. Torch is imported only when a table is made."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from mlm_clwe.embeddings import Embeddings
from mlm_clwe.errors import ClweError

if TYPE_CHECKING:
    from torch import Tensor


class TorchTable:
    """`embedding` is a plain `torch.nn.Embedding`, and `encode` turns text into its input.

    Row 0 is padding (zero) and row 1 stands for unknown words (the mean vector). The words of
    each language follow in turn; `ids[language][word]` is a word's row.
    """

    padding_id = 0
    unknown_id = 1

    def __init__(self, spaces: Sequence[Embeddings], freeze: bool) -> None:
        import torch

        self.ids: dict[str, dict[str, int]] = {}
        self._policies = {each.language: each.text_policy for each in spaces}
        weights = np.concatenate(
            [np.zeros((2, spaces[0].dimensions), np.float32), *(each.matrix for each in spaces)]
        )
        weights[self.unknown_id] = weights[2:].mean(axis=0)
        start = 2
        for space in spaces:
            self.ids[space.language] = {word: row for row, word in enumerate(space.words, start)}
            start += len(space)
        self.embedding: torch.nn.Embedding = torch.nn.Embedding.from_pretrained(
            torch.from_numpy(weights), freeze=freeze, padding_idx=self.padding_id
        )

    def encode(self, texts: str | Iterable[str], language: str) -> "Tensor":
        """Row numbers of shape [texts, longest text], padded on the right."""
        import torch

        if language not in self.ids:
            raise ClweError(f"the table has no language {language!r}; it has {', '.join(self.ids)}")
        ids, policy = self.ids[language], self._policies[language]
        rows = [
            [ids.get(word, self.unknown_id) for word in policy.tokenise(text)]
            for text in ([texts] if isinstance(texts, str) else texts)
        ]
        width = max([1, *map(len, rows)])
        padded = [row + [self.padding_id] * (width - len(row)) for row in rows]
        return torch.tensor(padded, dtype=torch.long).reshape(-1, width)
