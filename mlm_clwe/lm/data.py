"""The DataModule: it gives each process its part of every step, and the held-out text."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from pytorch_lightning import LightningDataModule, Trainer

from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.lm.network import Sentences
from mlm_clwe.lm.plan import BatchPlan, gather
from mlm_clwe.lm.settings import TrainingSettings


class Batch(NamedTuple):
    """One process's part of a step, with an entry for each language."""

    sentences: list[Sentences]
    present: list[bool]  # False where too few sentences reached this process, and one stands in


def _batch(plan: BatchPlan, whole: Sequence[np.ndarray], rank: int = 0, ranks: int = 1) -> Batch:
    parts = [each[rank::ranks] for each in whole]
    sentences = [
        gather(corpus, part if len(part) else each[:1])
        for corpus, part, each in zip(plan.corpora, parts, whole, strict=True)
    ]
    return Batch(sentences, [len(part) > 0 for part in parts])


class Batches:
    """An epoch is one pass over the text, and goes on in the plan where the last one ended.

    Processes split each step between them, so their number changes neither steps nor updates.
    """

    def __init__(self, plan: BatchPlan, trainer: Trainer | None) -> None:
        self._plan, self._trainer = plan, trainer

    def __len__(self) -> int:
        return math.ceil(self._plan.budget.steps_per_epoch)

    def __iter__(self) -> Iterator[Batch]:
        trainer = self._trainer
        first = trainer.fit_loop.total_batch_idx + 1 if trainer else 0
        share = (trainer.global_rank, trainer.world_size) if trainer else ()
        for step in range(first, first + len(self)):
            yield _batch(self._plan, self._plan[step], *share)

    # These tell Lightning that a resume is exact. Its own count of batches is all the state.
    def state_dict(self) -> dict[str, Any]:
        return {}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        pass


class HeldOut:
    """One batch, which every process scores whole."""

    def __init__(self, plan: BatchPlan) -> None:
        self._plan = plan

    def __len__(self) -> int:
        return 1

    def __iter__(self) -> Iterator[Batch]:
        yield _batch(self._plan, self._plan.held_out)


class CorpusDataModule(LightningDataModule):
    """Batches that hold every language. `training` sets their size and the usual length."""

    def __init__(
        self, corpora: Sequence[Corpus], training: TrainingSettings | None = None, seed: int = 0
    ) -> None:
        super().__init__()
        self.corpora, self.settings = corpora, training or TrainingSettings()
        self.plan = BatchPlan(corpora, self.settings, seed)

    def train_dataloader(self) -> Batches:
        return Batches(self.plan, self.trainer)

    def val_dataloader(self) -> HeldOut:
        return HeldOut(self.plan)

    def transfer_batch_to_device(
        self, batch: Batch, device: torch.device, dataloader_idx: int
    ) -> Batch:
        """The network works out its indices on the CPU and moves only what it needs."""
        return batch
