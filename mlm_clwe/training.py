"""The Trainer as this package sets it up, for the stage in memory and for `fit` alike."""

import logging
import math
import os
import warnings
from argparse import ArgumentError
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import Any

import torch
from jsonargparse import ArgumentParser
from pytorch_lightning import Trainer
from pytorch_lightning.callbacks import Checkpoint
from pytorch_lightning.plugins.environments import (
    ClusterEnvironment,
    LightningEnvironment,
    SLURMEnvironment,
)

from mlm_clwe.anchors.anchors import Anchors
from mlm_clwe.config import Config, ModuleSettings
from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.errors import ClweError
from mlm_clwe.lm.data import CorpusDataModule
from mlm_clwe.lm.hardware import batch_scale, training_device, training_precision
from mlm_clwe.lm.launchers import launched_layout
from mlm_clwe.lm.module import JointLanguageModel
from mlm_clwe.lm.monitor import Monitor
from mlm_clwe.lm.precision import flushed_denormals

# The Trainer's own bar and summaries give way to the monitor.
TRAINER_DEFAULTS = {
    "devices": 1,
    "max_epochs": -1,
    "num_sanity_val_steps": 0,
    "enable_progress_bar": False,
    "enable_model_summary": False,
    "enable_autolog_hparams": False,
}
_GIVEN_BY_US = ("vocabularies", "anchors", "model", "optimiser", "seed")


def as_list(value: Any) -> list[Any]:
    return [] if value in (None, True) else value if isinstance(value, list) else [value]


def model_class(settings: ModuleSettings) -> type[JointLanguageModel]:
    """The class that the settings name, if it takes their `init_args`."""
    try:
        kind = resolve_name(settings.class_path) if settings.class_path else JointLanguageModel
    except (ImportError, AttributeError, ValueError) as error:
        raise ClweError(f"model.class_path: {error}; is its folder on PYTHONPATH?") from None
    if not (isinstance(kind, type) and issubclass(kind, JointLanguageModel)):
        raise ClweError(f"model.class_path: {settings.class_path} is no JointLanguageModel")
    parser = ArgumentParser(exit_on_error=False)
    parser.add_class_arguments(kind, skip=set(_GIVEN_BY_US), fail_untyped=False)
    try:
        parser.parse_object(settings.init_args)
    except ArgumentError as error:
        raise ClweError(f"model.init_args: {' '.join(str(error).split())}") from None
    return kind


def build_modules(
    corpora: Sequence[Corpus], anchors: Anchors | None, config: Config, scale: float
) -> tuple[JointLanguageModel, CorpusDataModule]:
    """`scale` multiplies the default batch."""
    given: tuple[Any, ...] = corpora, anchors, config.model, config.optimiser, config.seed
    arguments = dict(zip(_GIVEN_BY_US, given, strict=True)) | config.model.init_args
    torch.default_generator.manual_seed(config.seed)  # for the weights that a subclass adds
    model = model_class(config.model)(**arguments)
    return model, CorpusDataModule(corpora, config.training, config.seed, scale)


def scale_for(trainer: Trainer, corpora: Sequence[Corpus], config: Config) -> float:
    sizes = [len(each.tokens) for each in corpora], [each.sentences for each in corpora]
    return batch_scale(*sizes, config.training, trainer.strategy.root_device, trainer.world_size)


def build_trainer(config: Config) -> Trainer:
    """One that writes nothing, unless `config.trainer` asks for it."""
    if config.optimizer:
        raise ClweError("optimizer is for `train` and `fit`; here, override configure_optimizers")
    saves = any(isinstance(each, Checkpoint) for each in as_list(config.trainer.get("callbacks")))
    given = {"logger": False, "enable_checkpointing": saves} | config.trainer
    with quiet_lightning():
        return Trainer(**trainer_arguments(given, config))


def trainer_arguments(given: Mapping[str, Any], config: Config) -> dict[str, Any]:
    """The user's arguments, and the hardware's choice where the user has made none."""
    device = training_device(given, config.model, config.optimiser)
    arguments = TRAINER_DEFAULTS | launched_layout() | dict(given)
    arguments["accelerator"] = device.type
    arguments["precision"] = training_precision(given, device)
    arguments["callbacks"] = [*as_list(given.get("callbacks")), Monitor()]
    if device.index is not None and arguments["devices"] == 1:
        arguments["devices"] = [device.index]
    arguments["plugins"] = _with_environment(as_list(given.get("plugins")))
    return arguments


def _with_environment(plugins: list[Any]) -> list[Any]:
    """In any SLURM job, Lightning would take it that srun had started a task for each device."""
    if not SLURMEnvironment.detect() or any(isinstance(p, ClusterEnvironment) for p in plugins):
        return [*plugins]
    if layout := launched_layout():
        os.environ.setdefault("SLURM_NTASKS_PER_NODE", str(layout["devices"]))  # or it refuses
        return [*plugins]
    return [*plugins, LightningEnvironment()]


def fit(trainer: Trainer, model: JointLanguageModel, data: CorpusDataModule, **more: Any) -> None:
    """Validate `training.validations` times, unless the Trainer was told how often."""
    interval = trainer.val_check_interval
    if isinstance(interval, float) and interval == trainer.check_val_every_n_epoch == 1:
        trainer.val_check_interval = math.ceil(len(data.plan) / data.settings.validations)
        trainer.check_val_every_n_epoch = None
    with quiet_lightning(), flushed_denormals():
        trainer.fit(model, data, weights_only=True, **more)


@contextmanager
def quiet_lightning() -> Iterator[None]:
    """Hide Lightning's banners and advice, which speak of options that are set here."""
    loggers = [logging.getLogger(name) for name in ("pytorch_lightning", "lightning_fabric")]
    levels = [each.level for each in loggers]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Experiment logs directory|The number of training batch")
        warnings.filterwarnings("ignore", ".*LeafSpec|GPU available but not used")
        warnings.filterwarnings("ignore", ".*configure_optimizers` will be overridden")
        warnings.filterwarnings("ignore", category=DeprecationWarning)
        try:
            for each in loggers:
                each.setLevel(logging.WARNING)
            yield
        finally:
            for each, level in zip(loggers, levels, strict=True):
                each.setLevel(level)
