"""The callback that goes wherever the module goes: it seeds the steps, and says when to stop."""

import math
import time
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from pytorch_lightning import Callback, Trainer

from mlm_clwe.errors import ClweError
from mlm_clwe.lm.checkpoint import Progress

if TYPE_CHECKING:
    from mlm_clwe.lm.module import JointLanguageModel

# Processes compare notes, and a GPU is waited for, only this often.
STEPS_PER_REVIEW = 10
# A loss this many times that of uniform guessing has diverged.
DIVERGED = 5


def divergence(step: int, evidence: str) -> ClweError:
    return ClweError(
        f"training diverged at step {step}: {evidence}; any earlier checkpoint is intact. "
        "Start a new run with a lower optimiser.learning_rate"
    )


class Pacer(Callback):
    """Keeps the module's `progress`."""

    def on_train_start(self, trainer: Trainer, module: Any) -> None:
        if not trainer.global_step:
            module.progress = Progress()
        module.progress.batch_scale = module.data.plan.budget.scale
        module.progress.hardware = {
            "processes": trainer.world_size,
            "device": module.device.type,
            "precision": trainer.precision,
        }
        self._losses: list[torch.Tensor] = []
        self._reviewed = time.perf_counter()

    def on_train_batch_start(self, trainer: Trainer, module: Any, *_: Any) -> None:
        """Random draws follow from the step, for an exact resume."""
        place = [module.seed, trainer.fit_loop.total_batch_idx, trainer.global_rank]
        seed = int(np.random.default_rng(place).integers(2**63))
        torch.default_generator.manual_seed(seed)
        if module.device.type != "cpu":
            torch.get_device_module(module.device).manual_seed(seed)

    def on_train_batch_end(self, trainer: Trainer, module: Any, outputs: Any, *_: Any) -> None:
        module.progress.step = trainer.global_step
        if outputs:
            self._losses.append(outputs["loss"] * trainer.accumulate_grad_batches)
        batches = trainer.fit_loop.total_batch_idx + 1
        ends_epoch = batches % math.ceil(module.data.plan.budget.steps_per_epoch) == 0
        if batches % STEPS_PER_REVIEW == 0 or ends_epoch or trainer.global_step >= module.steps:
            self._review(trainer, module)
            if (ends_epoch and self._has_converged(module)) or module.share_done >= 1:
                trainer.should_stop = True

    def on_train_end(self, trainer: Trainer, module: Any) -> None:
        self._review(trainer, module)
        module.progress.finished = True

    def _review(self, trainer: Trainer, module: "JointLanguageModel") -> None:
        """Add up all processes' steps since the last review."""
        progress, budget, now = module.progress, module.data.plan.budget, time.perf_counter()
        notes = torch.tensor(now - self._reviewed, device=module.device)
        progress.seconds += float(trainer.strategy.reduce(notes, reduce_op="max"))
        progress.tokens = round((trainer.fit_loop.total_batch_idx + 1) * budget.tokens_per_step)
        losses, self._losses, self._reviewed = self._losses, [], now
        if not losses:
            return
        sentences = float(budget.batch_sentences.sum())
        loss_sum = sentences * float(trainer.strategy.reduce(torch.stack(losses).sum()))
        predictions = len(losses) * 2 * (budget.tokens_per_step + sentences)
        if not loss_sum / predictions < DIVERGED * math.log(max(module.network.sizes) + 2):
            raise divergence(progress.step, f"the loss is {loss_sum / predictions:.3g}")
        progress.loss_sum += loss_sum
        progress.predictions += predictions

    def _has_converged(self, module: "JointLanguageModel") -> bool:
        """Note the epoch's loss, and say whether it has stopped falling."""
        progress, ratio = module.progress, module.data.settings.stop_ratio
        losses = progress.epoch_losses
        losses.append(progress.loss_sum / max(progress.predictions, 1))
        progress.loss_sum = progress.predictions = 0.0
        return ratio is not None and len(losses) > 1 and losses[-1] > ratio * losses[-2]
