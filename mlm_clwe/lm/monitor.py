"""What a user sees of training: a progress bar, log lines, and the speed in Lightning's loggers."""

import logging
from typing import Any

import torch
from pytorch_lightning import Callback, Trainer
from tqdm import tqdm

logger = logging.getLogger(__name__)


class Monitor(Callback):
    def on_train_start(self, trainer: Trainer, module: Any) -> None:
        budget = module.data.plan.budget
        tokens = budget.tokens_per_step * trainer.accumulate_grad_batches
        logger.info(
            "Training: %s steps of %s tokens (%.3g passes) on %d x %s, precision %s%s",
            f"{module.steps:,}",
            f"{tokens:,.0f}",
            module.steps * trainer.accumulate_grad_batches / budget.steps_per_epoch,
            trainer.world_size,
            module.device.type,
            trainer.precision,
            f", from step {trainer.global_step:,}" if trainer.global_step else "",
        )
        self._first = module.share_done, module.progress.seconds
        self._counted = module.progress.tokens, module.progress.seconds
        self._bar = tqdm(
            desc="Training",
            total=1.0,
            initial=module.share_done,
            bar_format="{l_bar}{bar}| {elapsed}, {remaining} left{postfix}",
            smoothing=0.05,
            leave=False,
            disable=None if trainer.is_global_zero else True,
        )

    def on_train_batch_end(self, trainer: Trainer, module: Any, *_: Any) -> None:
        progress, (tokens, seconds) = module.progress, self._counted
        if progress.seconds > seconds:
            speed = (progress.tokens - tokens) / (progress.seconds - seconds)
            self._counted = progress.tokens, progress.seconds
            loss = float(trainer.callback_metrics.get("loss", "nan"))
            self._bar.set_postfix_str(f"loss {loss:.2f}, {speed:,.0f} tokens/s", False)
            self._bar.update(module.share_done - self._bar.n)
            # A plain number would be sent to the device, and wait for it.
            module.log("tokens_per_second", torch.tensor(speed), batch_size=1)

    def on_validation_end(self, trainer: Trainer, module: Any) -> None:
        if trainer.sanity_checking:
            return
        (share, seconds), progress, done = self._first, module.progress, module.share_done
        if trainer.should_stop or done <= share:
            heading = f"Trained in {tqdm.format_interval(progress.seconds)}"
        else:
            left = (progress.seconds - seconds) / (done - share) * (1 - done)
            heading = f"{done:4.0%}, {tqdm.format_interval(left)} left"
        shown = (f"{name.replace('/', ' ')} {v:.4g}" for name, v in progress.metrics.items())
        with tqdm.external_write_mode():
            logger.info("%s: %s", heading, ", ".join(shown))

    def on_train_end(self, *_: Any) -> None:
        self._bar.close()

    def on_exception(self, *_: Any) -> None:
        if hasattr(self, "_bar"):  # not if training failed to start
            self._bar.close()
