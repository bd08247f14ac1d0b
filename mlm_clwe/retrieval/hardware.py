"""What the machine offers."""

import torch

from mlm_clwe.core.errors import ClweError


def choose_device(name: str | torch.device = "auto") -> torch.device:
    """The device called `name`; for "auto", a CUDA GPU if there is one, else the CPU."""
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        device = torch.device(name)
        torch.empty(1, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ClweError(f"device '{name}' is not available here; try auto, cpu or cuda") from error
    return device


def has_fast_bf16(device: torch.device) -> bool:
    """Whether the hardware multiplies in bf16. Emulated bf16 is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    # oneDNN's answer respects ONEDNN_MAX_CPU_ISA, but is also yes where it would emulate.
    return (
        device.type == "cpu"
        and torch.cpu._is_avx512_bf16_supported()
        and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    )
