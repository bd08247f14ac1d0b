"""All the indices of one step, as the collator writes them and the network reads them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

Array = Any
"""NumPy's in the collator, and a tensor on the device."""


class Packed(NamedTuple):
    """Flat arrays of 32-bit numbers in one buffer, which reaches a device in one copy."""

    buffer: Array
    lengths: tuple[int, ...]
    are_floats: tuple[bool, ...]

    @classmethod
    def of(cls, arrays: Sequence[np.ndarray]) -> "Packed":
        are_floats = tuple(each.dtype.kind == "f" for each in arrays)
        words = [
            each.astype(np.float32).view(np.int32) if is_float else each
            for each, is_float in zip(arrays, are_floats, strict=True)
        ]
        return cls(np.concatenate(words, dtype=np.int32), tuple(map(len, arrays)), are_floats)

    def to(self, device: torch.device) -> "Packed":
        if device.type != "cuda":
            return self._replace(buffer=torch.as_tensor(self.buffer).to(device))
        # A copy from ordinary memory may wait for the GPU. `pin_memory` took 5 ms a call beside the
        # workers, perhaps because it copies on all threads; NumPy copies on one.
        pinned = torch.empty(len(self.buffer), dtype=torch.int32, pin_memory=True)
        pinned.numpy()[:] = self.buffer
        return self._replace(buffer=pinned.to(device, non_blocking=True))

    def tensors(self) -> list[Tensor]:
        parts = zip(self.buffer.split(self.lengths), self.are_floats, strict=True)
        return [part.view(torch.float32) if is_float else part for part, is_float in parts]


class Softmax(NamedTuple):
    """What one language predicts. Every array but `corrections` may be padded with zeros."""

    classes: Array  # among the step's symbols: the negatives, then the targets not among them
    corrections: Array  # one for each negative
    positions: Array  # of each prediction among the LSTMs' states
    targets: Array  # among `classes`
    weights: Array  # 1, and so 0 for padding
    members: Array  # the symbols that stand in bags
    bags: Array  # each one's sentence, counted from 1
    bag_targets: Array


class Layout(NamedTuple):
    inputs: Array  # the symbols that the LSTMs read, among the step's
    reads: Array  # for each direction and position, one of `inputs`
    softmaxes: Sequence[Softmax]

    def packed(self) -> Packed:
        return Packed.of([self.inputs, self.reads, *(a for each in self.softmaxes for a in each)])

    @classmethod
    def unpacked(cls, packed: Packed) -> "Layout":
        (inputs, reads, *rest), width = packed.tensors(), len(Softmax._fields)
        softmaxes = [Softmax(*rest[at : at + width]) for at in range(0, len(rest), width)]
        return cls(inputs, reads, softmaxes)


class Step(NamedTuple):
    """One process's part of a step."""

    lookup: Packed  # the biases and the table's rows in use, which are the same in all processes
    layout: Packed
    sizes: tuple[int, ...]  # the sentences at each of the LSTMs' steps
    is_fixed: bool  # padded so far that `layout` and `sizes` have one of a few shapes
    is_shared: bool  # with other processes
    predictions: tuple[int, ...]  # for each language

    def to(self, device: torch.device) -> "Step":
        return self._replace(lookup=self.lookup.to(device), layout=self.layout.to(device))


def rounded_up(size: int, per_doubling: int = 2) -> int:
    """The next of a few sizes: 8, 12, 16, 24 and so on, or 8, 16, 32 with one for each doubling."""
    unit = max(2 ** (size - 1).bit_length() // (2 * per_doubling), 1)
    return max(-(-size // unit) * unit, 8)


def padded(array: np.ndarray, length: int) -> np.ndarray:
    """With zeros up to `length`, or else a few: in bf16, a CPU compiles code for each new shape."""
    length = length or rounded_up(len(array), 8)
    return np.concatenate([array, np.zeros(length - len(array), array.dtype)])


def distinct(ids: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """The ids that occur, rising, and a table with the place of each. It needs no sorting."""
    occurs, places = np.zeros(limit, bool), np.empty(limit, np.int32)
    occurs[ids] = True
    found = np.flatnonzero(occurs)
    places[found] = np.arange(len(found))
    return found, places
