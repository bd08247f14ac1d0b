"""What a user sees of training: a progress bar, log lines, and metrics in Lightning's loggers."""

import csv
import logging
from contextlib import suppress
from pathlib import Path
from typing import Any

from pytorch_lightning.loggers import CSVLogger
from tqdm import tqdm

from mlm_clwe.training.module import LanguageModelling

logger = logging.getLogger(__name__)


class ResumedCSVLogger(CSVLogger):
    """Keeps the rows up to `step`, where Lightning's own logger would delete them all."""

    def __init__(self, folder: Path, step: int) -> None:
        super().__init__(folder, name="", version="")
        self._earlier: list[dict[str, Any]] = []
        # A kill may have cut the last line short.
        with suppress(FileNotFoundError, ValueError), (folder / "metrics.csv").open() as file:
            for row in csv.DictReader(file):
                if row.get("step") and int(row["step"]) <= step:
                    self._earlier.append({name: float(cell) for name, cell in row.items() if cell})

    def restore(self) -> None:
        for row in self._earlier:
            self.log_metrics(row, int(row["step"]))
        self.save()


class Monitor:
    """Only the first process measures and reports."""

    def __init__(self, module: LanguageModelling) -> None:
        self._module, self._trainer, self._progress = module, module.trainer, module.progress
        self._is_active = self._trainer.is_global_zero
        self._log_every = self._trainer.log_every_n_steps  # type: ignore[attr-defined]
        self._loss_sum = self._predictions = 0.0
        self._first = (module.share_done, self._progress.seconds)
        self._logged = (self._progress.step, self._progress.seconds)
        self._validations = self._validations_due()
        logger.info(
            "Training: %s steps of %s tokens (%.3g passes) on %d x %s, precision %s%s",
            f"{len(module.plan):,}",
            f"{module.plan.budget.tokens_per_step:,.0f}",
            len(module.plan) / module.plan.budget.steps_per_epoch,
            self._trainer.world_size,
            module.device.type,
            self._trainer.precision,
            f", from step {self._progress.step:,}" if self._progress.step else "",
        )
        self._bar = tqdm(
            desc="Training",
            total=1.0,
            initial=module.share_done,
            bar_format="{l_bar}{bar}| {elapsed}, {remaining} left{postfix}",
            smoothing=0.05,
            leave=False,
            disable=None if self._is_active else True,
        )

    def update(self, loss_sum: float, predictions: float) -> None:
        if not self._is_active:
            return
        self._loss_sum += loss_sum
        self._predictions += predictions
        self._bar.update(self._module.share_done - self._bar.n)
        if self._progress.step - self._logged[0] >= self._log_every:
            self._log_training()
        if self._module.share_done < 1 and self._validations_due() > self._validations:
            self._validations = self._validations_due()
            share, seconds = self._first
            pace = (self._progress.seconds - seconds) / (self._module.share_done - share)
            left = tqdm.format_interval(pace * (1 - self._module.share_done))
            self._validate(f"{self._module.share_done:4.0%}, {left} left")

    def finish(self) -> None:
        self.close()
        if self._is_active:
            if self._predictions:
                self._log_training()
            self._validate(f"Trained in {tqdm.format_interval(self._progress.seconds)}")

    def close(self) -> None:
        self._bar.close()

    def _validations_due(self) -> int:
        return int(self._module.share_done * self._module.config.training.validations)

    def _log_training(self) -> None:
        step, seconds = self._logged
        tokens = (self._progress.step - step) * self._module.plan.budget.tokens_per_step
        loss, speed = (
            self._loss_sum / self._predictions,
            tokens / (self._progress.seconds - seconds),
        )
        rate = self._trainer.optimizers[0].param_groups[0]["lr"]
        self._log({"loss": loss, "tokens_per_second": speed, "learning_rate": rate})
        self._bar.set_postfix_str(f"loss {loss:.2f}, {speed:,.0f} tokens/s", refresh=False)
        self._loss_sum = self._predictions = 0.0
        self._logged = (self._progress.step, self._progress.seconds)

    def _validate(self, heading: str) -> None:
        metrics = self._progress.metrics = self._module.measure()
        self._log(metrics)
        shown = (f"{name.replace('/', ' ')} {value:.4g}" for name, value in metrics.items())
        with tqdm.external_write_mode():
            logger.info("%s: %s", heading, ", ".join(shown))

    def _log(self, metrics: dict[str, float]) -> None:
        for each in self._trainer.loggers:
            each.log_metrics(metrics, self._progress.step)
            each.save()
