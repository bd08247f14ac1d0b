"""Devices, sparse products and principal axes.

Sparse matrices are built in SciPy and multiplied in torch, on all cores or the GPU.
"""

from typing import Any, TypeAlias

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import embedding_bag

from mlm_clwe.errors import ClweError

Sparse: TypeAlias = sparse.csr_array

# Columns of a dense operand: on a CPU they should stay in its cache, and a GPU wants few calls.
_CPU_BLOCK, _GPU_BLOCK = 64, 8192
_EXACT_WIDTH = 2048


def choose_device(name: str | torch.device = "auto") -> torch.device:
    """The device called `name`; for "auto", a CUDA GPU if there is one, else the CPU."""
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    if name == "gpu":
        name = "mps" if torch.backends.mps.is_available() else "cuda"
    try:
        device = torch.device(name)
        torch.empty(1, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise ClweError(f"device '{name}' is not available here; try auto, cpu or cuda") from error
    return device


def analysis_device(name: str | torch.device = "auto") -> torch.device:
    """Where the stages around training run. MPS lacks their float64 and eigendecompositions."""
    device = choose_device(name)
    return torch.device("cpu") if device.type == "mps" else device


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


def on_device(array: np.ndarray, device: torch.device, dtype: torch.dtype | None = None) -> Tensor:
    """A copy that does not wait for a CUDA GPU to finish its work; on the CPU, no copy at all."""
    return torch.as_tensor(array, dtype=dtype).to(device, non_blocking=device.type == "cuda")


def times(left: Sparse, right: Tensor) -> Tensor:
    """`left @ right`. A weighted embedding bag is torch's quickest kernel for it."""
    left = left.tocsr()
    return embedding_bag(
        on_device(left.indices, right.device),
        right.contiguous(),
        on_device(left.indptr, right.device),
        mode="sum",
        per_sample_weights=on_device(left.data, right.device, right.dtype),
        include_last_offset=True,
    )


def add_products(scores: Tensor, left: Sparse, right: Sparse, weight: float) -> None:
    """`scores += weight * left @ right.T`, for a product that is mostly not zero."""
    left, right = left.tocsr(), right.tocsr()
    width = _CPU_BLOCK if scores.is_cpu else _GPU_BLOCK
    for start in range(0, right.shape[0], width):
        block = _dense(right[start : start + width].T.tocoo(), scores)
        scores[:, start : start + width].add_(times(left, block), alpha=weight)


def _dense(matrix: sparse.coo_array, like: Tensor) -> Tensor:
    """Filled in on the device, so that the zeros need not travel there."""
    rows, columns = (on_device(each, like.device) for each in matrix.coords)
    dense = like.new_zeros(matrix.shape)
    dense[rows, columns] = on_device(matrix.data, like.device, like.dtype)
    return dense


def strongest(rows: np.ndarray, columns: np.ndarray, values: np.ndarray, k: int) -> np.ndarray:
    """Positions of the `k` largest values in each row; the lower column wins a tie."""
    order = np.lexsort((columns, -values, rows))
    ranks = np.arange(len(order)) - np.searchsorted(rows[order], rows[order])
    return order[ranks < k]


def principal_axes(
    matrix: Sparse | Tensor, count: int, device: torch.device | None = None
) -> tuple[Tensor, Tensor]:
    """Leading right singular vectors, as columns, and their values; fewer if the rank is lower.

    A sparse or very wide matrix is first sketched (Halko et al., 2011).
    """
    if isinstance(matrix, Tensor) and matrix.shape[1] <= _EXACT_WIDTH:
        return _leading(matrix.T @ matrix, count)
    product: Any = torch.mm if isinstance(matrix, Tensor) else times
    transposed = matrix.T if isinstance(matrix, Tensor) else matrix.T.tocsr()
    width = min(count + 20, *matrix.shape)
    basis = torch.randn(matrix.shape[0], width, generator=torch.Generator().manual_seed(0))
    basis = basis.to(matrix.device if isinstance(matrix, Tensor) else device)
    for _ in range(2):
        basis = torch.linalg.qr(product(matrix, product(transposed, basis))).Q
    sketch = product(transposed, basis)
    directions, values = _leading(sketch.T @ sketch, count)
    return sketch @ (directions / values), values


def _leading(gram: Tensor, count: int) -> tuple[Tensor, Tensor]:
    squares, directions = (each.to(gram) for each in torch.linalg.eigh(gram.double()))
    kept = (squares > 1e-6 * squares[-1]).nonzero().flatten().flip(0)[:count]
    return directions[:, kept], squares[kept].sqrt()
