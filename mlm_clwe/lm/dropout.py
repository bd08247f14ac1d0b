"""Dropout that spends one random byte on each value."""

import torch
from torch import Tensor
from torch.nn import functional


def dropout(values: Tensor, rate: float) -> Tensor:
    """Zero a share of `values` and scale up the rest. On a CPU `rate` is rounded to 256ths."""
    if rate == 0:
        return values
    if values.device.type != "cpu":
        return functional.dropout(values, rate)
    # The CPU generator is serial and slow, so each 64-bit draw serves eight values.
    draws = torch.empty(-(-values.numel() // 8), dtype=torch.int64).random_(-(2**63), None)
    noise = draws.view(torch.uint8)[: values.numel()].view(values.shape)
    threshold = round(rate * 256)
    return values * noise.to(values.dtype).ge_(threshold).mul_(256 / (256 - threshold))
