"""The second stage: Lightning CLI over the module and its data, in a run folder."""

import logging
import time
from argparse import ArgumentError
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

import yaml
from jsonargparse import set_dumper, set_loader, set_parsing_settings
from pytorch_lightning import Trainer
from pytorch_lightning.cli import LightningArgumentParser, LightningCLI
from pytorch_lightning.strategies import DDPStrategy
from pytorch_lightning.utilities.exceptions import MisconfigurationException

from mlm_clwe.config import (
    LIGHTNING_SECTIONS,
    SECTIONS,
    Config,
    Precision,
    Values,
    build_config,
    nest,
)
from mlm_clwe.errors import ClweError
from mlm_clwe.io.yaml import dump_yaml, load_yaml
from mlm_clwe.lm.checkpoint import Checkpoint
from mlm_clwe.lm.data import CorpusDataModule
from mlm_clwe.lm.launchers import launched_layout
from mlm_clwe.lm.module import JointLanguageModel
from mlm_clwe.pipeline.prepare import is_prepared, load_prepared
from mlm_clwe.pipeline.supervisor import AtomicCheckpointIO, ResumedCSVLogger, Supervisor
from mlm_clwe.run.folder import changed_settings
from mlm_clwe.run.layout import CHECKPOINT, LOGS
from mlm_clwe.run.stored_config import carried_over, run_of_checkpoint, shareable, stored_values
from mlm_clwe.training import (
    TRAINER_DEFAULTS,
    as_list,
    build_modules,
    fit,
    model_class,
    quiet_lightning,
    scale_for,
    trainer_arguments,
)

logger = logging.getLogger(__name__)

set_loader("mlm-clwe", load_yaml, exceptions=(yaml.YAMLError,))
set_dumper("mlm-clwe", dump_yaml)

# The run folder decides these, or this parser offers fewer values for them than the Trainer has.
_NOT_THE_TRAINERS = {"default_root_dir", "enable_checkpointing", "precision", "strategy"}
_WAIT_SECONDS = 1800  # for the first process to prepare; torch's own barriers wait as long


class FitCLI(LightningCLI):
    """Builds the trainer, which `fit` then runs.

    Later sources win: `fallback`, the run's stored settings, `base`, `arguments`.
    """

    def __init__(
        self,
        arguments: list[str],
        base: Values,
        fallback: Values | None = None,
        **parser_options: Any,
    ) -> None:
        self._base, self._fallback = base, fallback or {}
        wants_help = "-h" in arguments or "--help" in arguments
        set_parsing_settings(docstring_parse_attribute_docstrings=wants_help)  # slow to read
        with quiet_lightning(), _blaming_settings():
            super().__init__(
                JointLanguageModel,
                CorpusDataModule,
                args=arguments,
                run=False,
                save_config_callback=None,
                load_from_checkpoint_support=False,
                parser_kwargs={"parser_mode": "mlm-clwe", "exit_on_error": False} | parser_options,
            )

    def add_default_arguments_to_parser(self, parser: LightningArgumentParser) -> None:
        add = parser.add_argument
        add("--out", type=str, default="", help="The run folder.")
        add("--seed", "--seed_everything", type=int, default=0, help="Fixes every random draw.")

    def _set_seed(self) -> None:
        """The module seeds its weights and each step by itself."""

    def add_core_arguments_to_parser(self, parser: LightningArgumentParser) -> None:
        """The module and its data are built from the sections that `train` reads too."""
        for name, settings in SECTIONS.items():
            parser.add_class_arguments(settings, name, instantiate=False)
        parser.add_class_arguments(
            Trainer, "trainer", skip=set(_NOT_THE_TRAINERS), instantiate=False, fail_untyped=False
        )
        add, strategies = parser.add_argument, Literal["auto", "ddp"] | DDPStrategy
        add("--trainer.precision", type=Precision, help="By default bf16 where it is fast.")
        add("--trainer.strategy", type=strategies, default="auto", help="For several devices.")
        defaults = TRAINER_DEFAULTS | launched_layout()
        parser.set_defaults({f"trainer.{name}": value for name, value in defaults.items()})

    def parse_arguments(self, parser: LightningArgumentParser, args: Any) -> None:
        def parse(base: Values) -> Any:
            # Ours are checked already, and this parser would misread a class_path among them.
            theirs = {name: each for name, each in nest(base).items() if name in LIGHTNING_SECTIONS}
            namespace = parser.parse_object(theirs)
            for key in (key for key in base if key.partition(".")[0] not in theirs):
                namespace[key] = base[key]
            return parser.parse_args(args, namespace=namespace)

        self.config = parse(self._fallback | self._base)
        if stored := stored_values(self.config.out):
            self.config = parse(self._fallback | stored | {"out": self.config.out} | self._base)

    def instantiate_classes(self) -> None:
        given, defaults = self.config.as_dict(), self.parser.get_defaults().trainer
        given = {name: given.get(name) for name in ("out", "seed", *SECTIONS, *LIGHTNING_SECTIONS)}
        given["trainer"] = {k: v for k, v in given["trainer"].items() if v != defaults[k]}
        self.run_config = config = build_config(given)
        model_class(config.model)
        self.config_init = self.parser.instantiate_classes(self.config)
        chosen = {name: self.config_init.trainer[name] for name in config.trainer}
        arguments = trainer_arguments(chosen, config)
        writer, self._csv = AtomicCheckpointIO(), ResumedCSVLogger(config.folder / LOGS)
        arguments["default_root_dir"] = config.folder / LOGS
        arguments["plugins"].append(writer)
        arguments["callbacks"].append(Supervisor(config.folder / CHECKPOINT, writer))
        if chosen.get("logger") is not False:
            arguments["logger"] = [self._csv, *as_list(chosen.get("logger"))]
        self.trainer = Trainer(**arguments)

    def fit(self, start: Checkpoint | None = None) -> None:
        """Train from `start`, or else from the run's own checkpoint if there is one.

        The first process has prepared the folder, and holds its lock.
        """
        config, own = self.run_config, self.run_config.folder / CHECKPOINT
        saved = Checkpoint(own) if own.exists() else None
        if saved and saved.progress.finished:
            logger.info("The language model is already trained")
            return
        start = start or saved
        if isinstance(ddp := self.trainer.strategy, DDPStrategy) and ddp.cluster_environment:
            with _blaming_settings():
                ddp.cluster_environment.validate_settings(ddp.num_processes, ddp.num_nodes)
        deadline = time.monotonic() + _WAIT_SECONDS
        while not is_prepared(config) and time.monotonic() < deadline:
            time.sleep(1)

        corpora, anchors = load_prepared(config)
        scale = scale_for(self.trainer, corpora, config)
        if start and start.can_resume:  # The plan must stay the same on other hardware.
            scale = start.progress.batch_scale
        model, data = build_modules(corpora, anchors, config, scale)
        self.model, self.datamodule = model, data
        model.metadata = shareable(config.values())
        if start:
            start.restore(model)
            model.set_anchors(anchors)
        with quiet_lightning(), _blaming_settings():
            self._add_configure_optimizers_method_to_model(None)
            if self._csv in self.trainer.loggers:
                self._csv.restore(start.progress.step if start and start.can_resume else -1)
        fit(self.trainer, model, data, ckpt_path=start.path if start and start.can_resume else None)


def checkpoint_values(start: Checkpoint) -> Values:
    """What `fit --ckpt_path` goes on with unless told otherwise."""
    run = run_of_checkpoint(start.path, start.settings)
    return carried_over(start.settings) | stored_values(run or "") | {"out": str(run or "")}


def check_start(config: Config, start: Checkpoint | None, resume: bool) -> None:
    """Refuse what would replace a checkpoint unasked, or what a checkpoint would overrule."""
    own = config.folder / CHECKPOINT
    is_own = start is not None and own.exists() and own.samefile(start.path)
    if own.exists() and not is_own:
        if start and Checkpoint(own).progress.finished:
            raise ClweError(f"{config.out}: is trained already; name a new --out")
        if not resume:
            raise ClweError(
                f"{config.out}: holds a checkpoint; go on with --resume, or name a new --out"
            )
    if start and start.can_resume:
        changes = changed_settings(shareable(start.settings), shareable(config.values()))
        if changes:
            raise ClweError(f"{start.path}: cannot go on, as {'; '.join(changes)}")


@contextmanager
def _blaming_settings() -> Iterator[None]:
    """Lightning refuses arguments with errors of many types and lines."""
    try:
        yield
    except (
        ArgumentError,
        MisconfigurationException,
        ValueError,
        RuntimeError,
        ImportError,
    ) as error:
        raise ClweError(" ".join(str(error).split())) from None
