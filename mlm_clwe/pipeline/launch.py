"""How `train` reaches `fit`: in this process, or in a child that DDP can launch again."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from functools import partial

from torch.distributed import is_torchelastic_launched

from mlm_clwe.config import Config
from mlm_clwe.errors import ClweError
from mlm_clwe.run.folder import locked
from mlm_clwe.run.layout import CONFIG
from mlm_clwe.tensors import choose_device

# SLURM can be told to send USR1 ahead of a time limit; Windows has none.
STOP_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGUSR1")]


def plan_fit(config: Config) -> Callable[[], None]:
    """Check the hardware and the trainer's arguments now; return what will do the training."""
    if is_torchelastic_launched():
        raise ClweError("under torchrun, use `fit`, between `prepare` and `export`")
    choose_device(config.device)
    if not config.stages.lstm:
        return lambda: None
    from mlm_clwe.pipeline.fit import FitCLI

    cli = FitCLI([], config.values())
    if cli.trainer.strategy.launcher:
        return partial(_fit_in_child, config)

    def fit_here() -> None:
        with locked(config.folder):
            cli.fit()

    return fit_here


def _fit_in_child(config: Config) -> None:
    command = [sys.executable, "-m", "mlm_clwe", "fit", "--resume"]
    # Inside a SLURM job, Lightning would wait for srun to start the other processes.
    plain = {name: value for name, value in os.environ.items() if name != "SLURM_NTASKS"}
    with subprocess.Popen([*command, "--config", config.folder / CONFIG], env=plain) as child:
        may_handle = threading.current_thread() is threading.main_thread()
        handlers = {
            number: signal.signal(number, lambda number, _: child.send_signal(number))
            for number in (STOP_SIGNALS if may_handle else ())
        }
        try:
            status = child.wait()
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
    if status - 128 in STOP_SIGNALS:
        raise SystemExit(status)
    if status:
        raise ClweError(f"`fit` ended with status {status}; mend the cause, then --resume")
