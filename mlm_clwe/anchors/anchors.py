"""Weighted word pairs between the first language and each other one."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path

import numpy as np

from mlm_clwe.corpus.known_pairs import Pairs
from mlm_clwe.io.files import atomic_write, reading_stored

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
