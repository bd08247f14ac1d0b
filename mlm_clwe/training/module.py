"""The Lightning module around the multilingual language model."""

from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from pytorch_lightning import LightningModule
from torch import Tensor
from torch.optim import Optimizer

from mlm_clwe.anchors.anchors import Anchors
from mlm_clwe.core.run import FORMAT_VERSION
from mlm_clwe.evaluation.diagnostics import alignment_score
from mlm_clwe.lm.optimiser import build_optimiser
from mlm_clwe.training.checkpoint import KEY, Progress, build_network
from mlm_clwe.training.config import Config
from mlm_clwe.training.data import Batch, gather_all
from mlm_clwe.training.folder import ANCHORS
from mlm_clwe.training.plan import BatchPlan

ALIGNMENT_WORDS = 1000


class LanguageModelling(LightningModule):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        self.progress = Progress()

    def setup(self, stage: str) -> None:
        self.plan: BatchPlan = self.trainer.datamodule.plan  # type: ignore[attr-defined]
        torch.default_generator.manual_seed(self.config.seed)
        self.network = build_network(self.plan.corpora, self.config.model)
        if self.config.stages.anchors:
            anchors, index = Anchors.load(self.config.folder / ANCHORS), self.config.languages.index
            self.network.set_anchors(
                {index(language): pairs for language, pairs in anchors.pairs.items()},
                {index(language): weights for language, weights in anchors.weights.items()},
            )

    def configure_optimizers(self) -> Optimizer:
        distributed = isinstance(self.trainer.model, torch.nn.parallel.DistributedDataParallel)
        return build_optimiser(self.network, self.config.optimiser, distributed)

    @property
    def share_done(self) -> float:
        """Of the steps or of the time allowed, whichever is more."""
        minutes = self.config.training.max_minutes
        by_time = self.progress.seconds / (60 * minutes) if minutes else 0
        return min(max(self.progress.step / len(self.plan), by_time), 1)

    @property
    def learning_rate(self) -> float:
        peak, settings = self.config.optimiser.learning_rate, self.config.training
        if settings.schedule == "constant":
            return peak
        middle = min(self.share_done + 0.5 / len(self.plan), 1)
        return peak * min(middle / settings.warmup, (1 - middle) / (1 - settings.warmup))

    def on_train_batch_start(self, batch: Batch, batch_idx: int) -> None:
        """Random draws and the learning rate follow from the step, for an exact resume."""
        rng = np.random.default_rng([self.config.seed, self.progress.step, self.global_rank])
        seed = int(rng.integers(2**63))
        torch.default_generator.manual_seed(seed)
        if self.device.type != "cpu":
            torch.get_device_module(self.device).manual_seed(seed)
        for group in self.trainer.optimizers[0].param_groups:
            group["lr"] = self.learning_rate

    def training_step(self, batch: Batch) -> dict[str, Tensor]:
        totals = torch.stack(self.network(batch.sentences))
        if not all(batch.present):
            totals = totals * totals.new_tensor(batch.present)
        totals = totals.sum(dim=1)
        # The paper's scale, a sum over each sentence. DDP averages what here must be added.
        scale = self.trainer.world_size / self.plan.budget.batch_sentences.sum()
        return {"loss": totals[0] * scale, "totals": totals.detach()}

    @torch.no_grad()
    def measure(self) -> dict[str, float]:
        """Each language's held-out perplexity, and the alignment of each with the hub."""
        languages = self.config.languages
        self.network.eval()
        loss_sums, predictions = self.network(gather_all(self.plan.corpora, self.plan.held_out))
        hub, *others = (
            self.network.word_vectors(language, min(size, ALIGNMENT_WORDS))
            for language, size in enumerate(self.network.sizes)
        )
        self.network.train()
        names = [f"perplexity/{name}" for name in languages]
        names += [f"alignment/{name}" for name in languages[1:]]
        values = (loss_sums / predictions).exp().tolist()
        values += [alignment_score(hub, other) for other in others]
        return dict(zip(names, values, strict=True))

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint[KEY] = {
            "format_version": FORMAT_VERSION,
            "settings": self.config.values() | {"out": str(self.config.folder.absolute())},
            "progress": asdict(self.progress),
        }

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.progress = Progress(**checkpoint[KEY]["progress"])
