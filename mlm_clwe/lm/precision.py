"""Number formats: which one matrix products use, and what happens to tiny values."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

import torch


def _is_autocast(device: torch.device) -> bool:
    return torch.amp.is_autocast_available(device.type) and torch.is_autocast_enabled(device.type)


def product_dtype(operand: torch.Tensor) -> torch.dtype:
    """The type in which autocast, if it is on, would multiply `operand`."""
    device = operand.device
    return torch.get_autocast_dtype(device.type) if _is_autocast(device) else operand.dtype


def without_autocast(device: torch.device) -> AbstractContextManager[object]:
    return torch.autocast(device.type, enabled=False) if _is_autocast(device) else nullcontext()


def add_product(total: torch.Tensor, left: torch.Tensor, right: torch.Tensor) -> None:
    """total += left @ right, multiplied in the type of `right` and summed in that of `total`."""
    if total.dtype == right.dtype:
        total.addmm_(left.to(right.dtype), right)
    else:
        total += left.to(right.dtype) @ right


@contextmanager
def flushed_denormals() -> Iterator[None]:
    """Treat denormal floats as zero: many CPUs compute with them very slowly."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
