"""A fitted alignment, which can be saved and applied to more words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from mlm_clwe.embeddings import Embeddings
from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import PathLike, atomic_write, reading_stored
from mlm_clwe.mapping.steps import Step, apply_steps

ALIGNMENT = "alignment"

_WITNESSES = 64
_TOLERANCE = 0.01  # of a vector's length: the same vectors may be saved with fewer digits
_BLOCK_ROWS = 20_000


@dataclass(frozen=True)
class LanguageMap:
    """One language's steps into the shared space."""

    steps: Sequence[Step]
    witnesses: Embeddings
    """A few of the input vectors, by which the rest of their space is recognised."""

    @classmethod
    def fitted_on(cls, vectors: Embeddings, steps: Sequence[Step]) -> "LanguageMap":
        rows = np.unique(np.geomspace(1, len(vectors), _WITNESSES).round().astype(int)) - 1
        words = [vectors.words[row] for row in rows]
        return cls(steps, Embeddings(vectors.language, words, vectors.matrix[rows]))

    def _check_same_space(self, vectors: Embeddings) -> None:
        advice = "use --force (force=True) if they do come from the same model"
        present = [word for word in self.witnesses.words if word in vectors]
        if not present:
            raise ClweError(
                f"{vectors.language}: none of the words by which the alignment knows its vectors, "
                f"such as {self.witnesses.words[0]!r}, is among these; {advice}"
            )
        for word in present:
            fitted = self.witnesses[word]
            if np.linalg.norm(vectors[word] - fitted) > _TOLERANCE * np.linalg.norm(fitted):
                raise ClweError(
                    f"{vectors.language}: these are not the vectors that the alignment was fitted "
                    f"on, as {word!r} has another vector; {advice}"
                )

    def apply(self, vectors: Embeddings, force: bool = False) -> Embeddings:
        """Map vectors into the shared space. Those of another model need `force`."""
        if vectors.dimensions != self.witnesses.dimensions:
            raise ClweError(
                f"{vectors.language}: the vectors have {vectors.dimensions} dimensions, but the "
                f"alignment was fitted on {self.witnesses.dimensions}"
            )
        if not force:
            self._check_same_space(vectors)
        blocks = (
            apply_steps(self.steps, torch.tensor(vectors.matrix[start : start + _BLOCK_ROWS]))
            for start in range(0, len(vectors), _BLOCK_ROWS)
        )
        return replace(vectors, matrix=torch.cat(list(blocks)).numpy())

    def save(self, run: PathLike) -> None:
        weights: dict[str, Any] = {
            f"{number}.{part}": values.cpu().numpy()
            for number, step in enumerate(self.steps)
            for part, values in enumerate(step.weights)
        }
        with atomic_write(_path(run, self.witnesses.language), "wb") as file:
            np.savez(
                file,
                operations=np.array([step.operation for step in self.steps], dtype=str),
                words=np.array(self.witnesses.words, dtype=str),
                vectors=self.witnesses.matrix,
                **weights,
            )

    @classmethod
    def load(cls, run: PathLike, language: str) -> "LanguageMap":
        path = _path(run, language)
        if not path.is_file():
            raise ClweError(f"{run}: holds no alignment for {language}; only `align` saves one")
        with reading_stored(path):
            with np.load(path, allow_pickle=False) as arrays:
                steps = _read_steps(arrays)
                witnesses = Embeddings(language, arrays["words"].tolist(), arrays["vectors"])
            apply_steps(steps, torch.tensor(witnesses.matrix))
        return cls(steps, witnesses)


def _path(run: PathLike, language: str) -> Path:
    return Path(run, ALIGNMENT, f"{language}.npz")


def _read_steps(arrays: Mapping[str, np.ndarray]) -> list[Step]:
    steps = []
    for number, operation in enumerate(arrays["operations"].tolist()):
        names = sorted(name for name in arrays if name.startswith(f"{number}."))
        steps.append(Step(operation, *(torch.from_numpy(arrays[name]) for name in names)))
    return steps
