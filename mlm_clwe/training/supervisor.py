"""The callback that counts progress, and decides when to save, stop or give up."""

import logging
import math
import signal
import threading
import time
from typing import Any

import torch
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.plugins.io import TorchCheckpointIO

from mlm_clwe.core.errors import ClweError
from mlm_clwe.core.files import atomic_write
from mlm_clwe.training.folder import CHECKPOINT, STOP_SIGNALS
from mlm_clwe.training.module import LanguageModelling
from mlm_clwe.training.monitor import Monitor

logger = logging.getLogger(__name__)

# Processes compare notes, and a GPU is waited for, only this often.
STEPS_PER_REVIEW = 10
# A loss this many times that of uniform guessing has diverged.
DIVERGED = 5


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


class Supervisor(Callback):
    def __init__(self, module: LanguageModelling, writer: AtomicCheckpointIO) -> None:
        self._module, self._writer = module, writer
        self._settings = module.config.training
        self._signal = 0
        self._totals: list[torch.Tensor] = []

    def on_train_start(self, trainer: Trainer, pl_module: Any) -> None:
        progress = self._module.progress
        progress.hardware = {
            "processes": trainer.world_size,
            "device": pl_module.device.type,
            "precision": trainer.precision,
        }
        self._monitor = Monitor(self._module)
        self._reviewed = time.perf_counter()
        self._saved = progress.seconds
        # These replace Lightning's handlers, which stop in mid-step; it restores the originals.
        if threading.current_thread() is threading.main_thread():
            for number in STOP_SIGNALS:
                signal.signal(number, lambda number, _: setattr(self, "_signal", number))

    def on_train_batch_end(self, trainer: Trainer, pl_module: Any, outputs: Any, *_: Any) -> None:
        progress, budget = self._module.progress, self._module.plan.budget
        progress.step += 1
        self._totals.append(outputs["totals"])
        ends_epoch = progress.step % math.ceil(budget.steps_per_epoch) == 0
        is_due = progress.step % STEPS_PER_REVIEW == 0 or progress.step == budget.steps
        if is_due or ends_epoch or (self._signal and trainer.world_size == 1):
            self._review(trainer, ends_epoch)

    def on_train_end(self, trainer: Trainer, pl_module: Any) -> None:
        if self._totals:  # Lightning itself ended the training, as for `limit_train_batches`.
            self._take_stock(trainer)
        self._monitor.finish()
        self._module.progress.finished = True
        self._save(trainer)

    def on_exception(self, trainer: Trainer, pl_module: Any, exception: BaseException) -> None:
        if hasattr(self, "_monitor"):  # not if training failed to start
            self._monitor.close()

    def _review(self, trainer: Trainer, ends_epoch: bool) -> None:
        progress = self._module.progress
        stop_signal = self._take_stock(trainer)
        if (ends_epoch and self._close_epoch()) or self._module.share_done >= 1:
            trainer.should_stop = True
        elif stop_signal:
            self._save(trainer)
            self._monitor.close()
            logger.warning("Stopped and saved at step %d; go on with --resume", progress.step)
            raise SystemExit(128 + stop_signal)
        elif progress.seconds - self._saved >= 60 * self._settings.checkpoint_minutes:
            self._save(trainer)

    def _take_stock(self, trainer: Trainer) -> int:
        """Add up all processes' steps since the last review; return a signal that any one got."""
        totals, now = torch.stack(self._totals).sum(dim=0), time.perf_counter()
        notes = totals.new_tensor([now - self._reviewed, self._signal])
        self._totals, self._reviewed = [], now
        loss_sum, predictions = trainer.strategy.reduce(totals, reduce_op="sum").tolist()
        seconds, stop_signal = trainer.strategy.reduce(notes, reduce_op="max").tolist()
        if not loss_sum / predictions < DIVERGED * math.log(max(self._module.network.sizes) + 2):
            raise self._divergence(f"the loss is {loss_sum / predictions:.3g}")

        progress = self._module.progress
        progress.seconds += seconds
        progress.tokens = round(progress.step * self._module.plan.budget.tokens_per_step)
        progress.loss_sum += loss_sum
        progress.predictions += predictions
        self._monitor.update(loss_sum, predictions)
        return int(stop_signal)

    def _close_epoch(self) -> bool:
        """Note the epoch's loss, and say whether it has stopped falling."""
        progress, ratio = self._module.progress, self._settings.stop_ratio
        losses = progress.epoch_losses
        losses.append(progress.loss_sum / progress.predictions)
        progress.loss_sum = progress.predictions = 0.0
        return ratio is not None and len(losses) > 1 and losses[-1] > ratio * losses[-2]

    def _save(self, trainer: Trainer) -> None:
        progress = self._module.progress
        if not all(weights.sum().isfinite() for weights in self._module.parameters()):
            raise self._divergence("a weight is not finite")
        path = self._module.config.folder / CHECKPOINT
        trainer.save_checkpoint(path, weights_only=progress.finished)
        if error := trainer.strategy.broadcast(self._writer.error):
            raise ClweError(f"{error}; any earlier checkpoint is intact: make room, then --resume")
        self._saved = progress.seconds
        for each in trainer.loggers:
            each.save()

    def _divergence(self, evidence: str) -> ClweError:
        return ClweError(
            f"training diverged at step {self._module.progress.step}: {evidence}; any earlier "
            "checkpoint is intact. Start a new run with a lower optimiser.learning_rate"
        )
