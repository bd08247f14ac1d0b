"""What ties training to a run folder: its checkpoint, its curves, and a clean stop."""

import csv
import logging
import signal
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Trainer
from pytorch_lightning.callbacks import Checkpoint
from pytorch_lightning.loggers import CSVLogger
from pytorch_lightning.plugins.io import TorchCheckpointIO

from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import atomic_write
from mlm_clwe.lm.pacing import STEPS_PER_REVIEW, divergence
from mlm_clwe.lm.workers import STOP_SIGNALS

logger = logging.getLogger(__name__)


class AtomicCheckpointIO(TorchCheckpointIO):
    """Keeps a failure in `error`: raising it in one process would leave the others waiting."""

    error: str | None = None

    def save_checkpoint(self, checkpoint: Any, path: Any, storage_options: Any = None) -> None:
        try:
            with atomic_write(path, "wb") as file:
                torch.save(checkpoint, file)
        except (OSError, RuntimeError) as error:
            # torch's writer fails again as it closes, which hides the first cause.
            cause = error if isinstance(error, OSError) else error.__context__ or error
            self.error = f"{path}: cannot be written: {getattr(cause, 'strerror', cause)}"


class ResumedCSVLogger(CSVLogger):
    """Can keep the earlier rows, where Lightning's own logger would delete them all."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder, name="", version="")

    def restore(self, step: int) -> None:
        earlier: list[dict[str, Any]] = []
        # A kill may have cut the last line short.
        with (
            suppress(FileNotFoundError, ValueError),
            Path(self.save_dir, "metrics.csv").open() as file,
        ):
            for row in csv.DictReader(file):
                if row.get("step") and int(row["step"]) <= step:
                    earlier.append({name: float(cell) for name, cell in row.items() if cell})
        for values in earlier:
            self.log_metrics(values, int(values["step"]))
        self.save()


class Supervisor(Checkpoint):
    """Saves to `path` from time to time, on a signal, and at the end."""

    def __init__(self, path: Path, writer: AtomicCheckpointIO) -> None:
        self._path, self._writer = path, writer
        self._signal = 0

    def on_train_start(self, trainer: Trainer, module: Any) -> None:
        self._saved, self._step = module.progress.seconds, trainer.global_step
        # These replace Lightning's handlers, which stop in mid-step; it restores the originals.
        if threading.current_thread() is threading.main_thread():
            for number in STOP_SIGNALS:
                signal.signal(number, lambda number, _: setattr(self, "_signal", number))

    def on_train_batch_end(self, trainer: Trainer, module: Any, *_: Any) -> None:
        is_accumulating, self._step = trainer.global_step == self._step, trainer.global_step
        if is_accumulating or trainer.should_stop:
            return
        if stop_signal := self._agreed_signal(trainer):
            self._save(trainer, module)
            logger.warning("Stopped and saved at step %d; go on with --resume", self._step)
            raise SystemExit(128 + stop_signal)
        if module.progress.seconds - self._saved >= 60 * module.data.settings.checkpoint_minutes:
            self._save(trainer, module)

    def on_train_end(self, trainer: Trainer, module: Any) -> None:
        self._save(trainer, module)

    def _agreed_signal(self, trainer: Trainer) -> int:
        """One that any process got."""
        if trainer.world_size == 1:
            return self._signal
        if self._step % STEPS_PER_REVIEW:
            return 0
        own = torch.tensor(float(self._signal), device=trainer.strategy.root_device)
        return int(trainer.strategy.reduce(own, reduce_op="max"))

    def _save(self, trainer: Trainer, module: Any) -> None:
        if not all(weights.sum().isfinite() for weights in module.parameters()):
            raise divergence(trainer.global_step, "a weight is not finite")
        trainer.save_checkpoint(self._path, weights_only=module.progress.finished)
        if error := trainer.strategy.broadcast(self._writer.error):
            raise ClweError(f"{error}; any earlier checkpoint is intact: make room, then --resume")
        self._saved = module.progress.seconds
        for each in trainer.loggers:
            each.save()
