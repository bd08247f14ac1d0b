"""`train`: the stages of `method.py`, each of which goes on from what the run folder holds."""

import os
import signal
from collections.abc import Mapping
from typing import Any

from mlm_clwe.config import Config, gather_values
from mlm_clwe.io.files import PathLike
from mlm_clwe.run.folder import check_free, check_inputs, claim, locked
from mlm_clwe.run.layout import SUMMARY
from mlm_clwe.run.run import Run
from mlm_clwe.run.stored_config import run_config


def run_stages(config: Config, resume: bool = False) -> Run:
    known = check_inputs(config).known
    if not resume:
        check_free(config.folder)

    # Imported only now, so that bad input is reported without the wait for torch and Lightning.
    from mlm_clwe.anchors.views import counting_once
    from mlm_clwe.pipeline.finish import finish
    from mlm_clwe.pipeline.launch import plan_fit
    from mlm_clwe.pipeline.prepare import prepare
    from mlm_clwe.tensors import analysis_device

    fit = plan_fit(config)
    claim(config, known)
    if (config.folder / SUMMARY).exists():
        return Run(config.folder)
    with counting_once():
        with locked(config.folder):
            prepare(config)
        fit()
        return finish(config, analysis_device(config.device))


def train(
    corpora: Mapping[str, PathLike],
    out: PathLike,
    *,
    preset: str | None = None,
    seed: int | None = None,
    dictionaries: Mapping[str, PathLike] | None = None,
    parallel: Mapping[str, PathLike] | None = None,
    devices: int | None = None,
    settings: Mapping[str, Any] | None = None,
    resume: bool = False,
) -> Run:
    """Learn one vector space for the languages of `corpora`, the first of which is the hub.

    `dictionaries` gives, for other languages, files of known (hub word, own word) pairs.
    `parallel` gives texts that translate each other; with it, `corpora` may be empty.
    `settings` overrides the preset by name, as in `{"corpus.min_count": 3, "stages.lstm": False}`.
    With `resume`, a run that was stopped goes on with the settings that it had.
    """
    given = {
        "out": os.fspath(out),
        "seed": seed,
        "data.corpora": {language: os.fspath(path) for language, path in corpora.items()},
        "data.dictionaries": dictionaries and {k: os.fspath(v) for k, v in dictionaries.items()},
        "data.parallel": parallel and {k: os.fspath(v) for k, v in parallel.items()},
        "trainer.devices": devices,
    }
    overrides = {**(settings or {}), **{k: v for k, v in given.items() if v is not None}}
    try:
        return run_stages(run_config(gather_values(overrides, preset), resume), resume)
    except SystemExit as stop:
        # Ctrl-C was held back until the checkpoint was safe; it should not end the caller's shell.
        raise KeyboardInterrupt if stop.code == 128 + signal.SIGINT else stop from None
