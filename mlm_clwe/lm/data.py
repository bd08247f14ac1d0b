"""The DataModule: it gives each process its part of every step, and the held-out text."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from pytorch_lightning import LightningDataModule, Trainer

from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.lm.collator import Collator
from mlm_clwe.lm.plan import BatchPlan, gather
from mlm_clwe.lm.settings import TrainingSettings
from mlm_clwe.lm.step import Step
from mlm_clwe.lm.workers import ahead, spare_workers


def _collator(trainer: Any) -> Collator:
    return trainer.lightning_module.network.collator


class Batches:
    """An epoch is one pass over the text, and goes on in the plan where the last one ended.

    Processes split each step between them, so their number changes neither steps nor updates.
    """

    def __init__(self, plan: BatchPlan, trainer: Trainer, workers: int | None) -> None:
        self._plan, self._trainer, self._collator = plan, trainer, _collator(trainer)
        self._share = trainer.global_rank, trainer.world_size
        is_on_gpu = trainer.strategy.root_device.type == "cuda"
        self._is_fixed = is_on_gpu and plan.settings.cuda_graphs
        # A CPU has no core to spare while it trains.
        spare = spare_workers(trainer.num_devices) * is_on_gpu
        self._workers = spare if workers is None else workers

    def __len__(self) -> int:
        return math.ceil(self._plan.budget.steps_per_epoch)

    def __getitem__(self, step: int) -> Step:
        batch = list(map(gather, self._plan.corpora, self._plan[step]))
        random = np.random.default_rng([self._plan.seed, 0, step, 1])
        return self._collator(batch, random, self._share, self._is_fixed)

    def __iter__(self) -> Iterator[Step]:
        first = self._trainer.fit_loop.total_batch_idx + 1
        yield from ahead(self, range(first, first + len(self)), self._workers)

    # These tell Lightning that a resume is exact. Its own count of batches is all the state.
    def state_dict(self) -> dict[str, Any]:
        return {}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        pass


class HeldOut:
    """One batch, which every process scores whole."""

    def __init__(self, plan: BatchPlan, collator: Collator) -> None:
        self._step = collator(list(map(gather, plan.corpora, plan.held_out)))

    def __len__(self) -> int:
        return 1

    def __iter__(self) -> Iterator[Step]:
        yield self._step


class CorpusDataModule(LightningDataModule):
    """Batches that hold every language. `training` sets their size and the usual length.

    `batch_scale` multiplies the default batch, and the learning rate follows it. `workers`
    processes collate the steps ahead; by default a few on a GPU, and none on a CPU.
    """

    def __init__(
        self,
        corpora: Sequence[Corpus],
        training: TrainingSettings | None = None,
        seed: int = 0,
        batch_scale: float = 1.0,
        workers: int | None = None,
    ) -> None:
        super().__init__()
        self.corpora, self.settings = corpora, training or TrainingSettings()
        self.plan, self._workers = BatchPlan(corpora, self.settings, seed, batch_scale), workers

    def train_dataloader(self) -> Batches:
        assert self.trainer
        return Batches(self.plan, self.trainer, self._workers)

    def val_dataloader(self) -> HeldOut:
        return HeldOut(self.plan, _collator(self.trainer))

    def transfer_batch_to_device(
        self, batch: Step, device: torch.device, dataloader_idx: int
    ) -> Step:
        return batch.to(device)
