"""Weighted word pairs between the first language and each other one."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

import numpy as np

from mlm_clwe.anchors.links import Links
from mlm_clwe.corpus.known_pairs import Pairs
from mlm_clwe.io.files import atomic_write, reading_stored

NO_PAIRS = np.empty((0, 2), np.int64)
_FILE = "anchors.npz"


@dataclass(frozen=True, eq=False)
class Anchors:
    """Each field maps a language to an array; pairs are int64 rows of (hub id, own id)."""

    pairs: Pairs
    """Many-to-many, the most confident first."""
    weights: Mapping[str, np.ndarray]
    """The confidence of each pair, from 0 to 1."""
    known: Pairs = field(default_factory=dict)
    """Pairs that the user vouches for. They stand in `pairs` too."""
    rejected: Pairs = field(default_factory=dict)
    """Pairs that the user has ruled out."""
    vectors: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Each vocabulary, the hub's too, in the space that the counts give. The LSTM starts there."""
    aligned: Pairs = field(default_factory=dict)
    """Pairs that translated lines link. They stand in `pairs` too."""
    aligned_weights: Mapping[str, np.ndarray] = field(default_factory=dict)

    def with_aligned(self, aligned: Mapping[str, Links]) -> "Anchors":
        return replace(
            self,
            aligned={language: links.pairs for language, links in aligned.items()},
            aligned_weights={language: links.weights for language, links in aligned.items()},
        )

    def aligned_links(self, language: str) -> Links:
        if language not in self.aligned:
            return Links.certain(NO_PAIRS)
        return Links(self.aligned[language], self.aligned_weights[language])

    def save(self, folder: Path) -> None:
        arrays = {
            f"{part.name}/{language}": array
            for part in fields(self)
            for language, array in getattr(self, part.name).items()
        }
        with atomic_write(folder / _FILE, "wb") as file:
            np.savez(file, **arrays)

    @classmethod
    def load(cls, folder: Path) -> "Anchors":
        parts: dict[str, dict[str, np.ndarray]] = {part.name: {} for part in fields(cls)}
        with reading_stored(folder / _FILE), np.load(folder / _FILE) as arrays:
            for name, array in arrays.items():
                part, language = name.split("/")
                parts[part][language] = array
        return cls(**parts)
