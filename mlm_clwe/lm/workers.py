"""Processes that collate steps while the GPU works on earlier ones."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Iterator
from typing import Any

from torch.utils.data import DataLoader

# SLURM can be told to send USR1 ahead of a time limit; Windows has none.
STOP_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGUSR1")]
_MOST_WORKERS = 6


def spare_workers(processes: int) -> int:
    """For each of a machine's processes. Without fork, each worker would need the whole text."""
    if sys.platform != "linux":
        return 0
    return min(max(len(os.sched_getaffinity(0)) // processes - 1, 0), _MOST_WORKERS)


def ahead(items: Any, numbers: range, workers: int) -> Iterator[Any]:
    """`items[number]` for each number, in order."""
    if not workers:
        return map(items.__getitem__, numbers)
    return iter(
        DataLoader(
            items,
            batch_size=None,
            sampler=numbers,
            num_workers=workers,
            collate_fn=lambda item: item,  # One small pickle is quicker than shared tensors.
            worker_init_fn=_start_worker,
            multiprocessing_context="fork",
        )
    )


def _start_worker(_: int) -> None:
    """A terminal or a scheduler signals every process, and only the parent may act: it saves."""

    def await_parent() -> None:
        while signal.sigwaitinfo(STOP_SIGNALS).si_pid != os.getppid():
            pass
        os._exit(0)

    gc.freeze()  # A child cannot free what its parent has on a GPU.
    signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    threading.Thread(target=await_parent, daemon=True).start()
