"""How `train` reaches `fit`: in this process, or in a child that DDP can launch again."""

import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from functools import partial

from mlm_clwe.config import Config
from mlm_clwe.errors import ClweError
from mlm_clwe.lm.launchers import launched_layout
from mlm_clwe.lm.workers import STOP_SIGNALS
from mlm_clwe.run.folder import locked
from mlm_clwe.run.layout import CONFIG
from mlm_clwe.tensors import choose_device


def plan_fit(config: Config) -> Callable[[], None]:
    """Check the hardware and the trainer's arguments now; return what will do the training."""
    if launched_layout():
        raise ClweError("under torchrun or srun, use `fit`, between `prepare` and `export`")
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
    with subprocess.Popen([*command, "--config", config.folder / CONFIG]) as child:

        def pass_on(number: int, _: object) -> None:
            # Windows cannot send Ctrl-C to one process, and has sent it to the child already.
            if sys.platform != "win32" or number != signal.SIGINT:
                child.send_signal(number)

        may_handle = threading.current_thread() is threading.main_thread()
        handlers = {
            number: signal.signal(number, pass_on)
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
