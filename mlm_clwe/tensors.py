"""Devices, sparse products and principal axes.

Sparse matrices are built in SciPy, and meet dense ones in torch, on all cores or the GPU.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeAlias, TypeVar

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import embedding_bag

from mlm_clwe.errors import ClweError

Sparse: TypeAlias = sparse.csr_array

Item = TypeVar("Item")
Result = TypeVar("Result")

_EXACT_WIDTH, _SPARE_AXES = 2048, 40


def choose_device(name: str | torch.device = "auto") -> torch.device:
    """The device called `name`; for "auto", a CUDA GPU if there is one, else the CPU."""
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    if name == "gpu":
        name = "mps" if torch.backends.mps.is_available() else "cuda"
    try:
        device = torch.device(name)
        # Using a GPU that exists would cost each process of a run some of its memory.
        if device.type != "cuda" or (device.index or 0) >= torch.cuda.device_count():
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


def quick_dtype(device: torch.device) -> torch.dtype:
    """For large products of which three digits are enough. A GPU is quick enough in float32."""
    return torch.bfloat16 if device.type == "cpu" and has_fast_bf16(device) else torch.float32


def on_device(array: np.ndarray, device: torch.device, dtype: torch.dtype | None = None) -> Tensor:
    """A copy that does not wait for a CUDA GPU to finish its work; on the CPU, no copy at all."""
    return torch.as_tensor(array, dtype=dtype).to(device, non_blocking=device.type == "cuda")


def times(left: Sparse, right: Tensor) -> Tensor:
    """`left @ right`"""
    left = left.tocsr()
    columns, starts = (on_device(each, right.device) for each in (left.indices, left.indptr))
    return weighted_sums(columns, starts, on_device(left.data, right.device, right.dtype), right)


def weighted_sums(columns: Tensor, starts: Tensor, weights: Tensor, right: Tensor) -> Tensor:
    """A CSR matrix times `right`. A weighted embedding bag is torch's quickest kernel for it."""
    return embedding_bag(
        columns,
        right.contiguous(),
        starts,
        mode="sum",
        per_sample_weights=weights,
        include_last_offset=True,
    )


def in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """On as many threads as torch has. SciPy and NumPy use one core, but let other threads run."""
    if (threads := torch.get_num_threads()) == 1:
        return list(map(work, items))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, items))


def sparse_product(left: Sparse, right: Sparse) -> Sparse:
    """`left @ right`, a block of rows on each thread."""
    if (threads := torch.get_num_threads()) == 1:
        return left @ right
    cuts = np.searchsorted(left.indptr, np.linspace(0, left.nnz, 2 * threads + 1)[1:-1])
    blocks = map(slice, [0, *cuts], [*cuts, left.shape[0]])
    return sparse.vstack(in_threads(lambda rows: left[rows] @ right, blocks), "csr")


def strongest(rows: np.ndarray, columns: np.ndarray, values: np.ndarray, k: int) -> np.ndarray:
    """Positions of the `k` largest values in each row; the lower column wins a tie."""
    order = np.lexsort((columns, -values, rows))
    ranks = np.arange(len(order)) - np.searchsorted(rows[order], rows[order])
    return order[ranks < k]


def principal_axes(matrix: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Leading right singular vectors, as columns, and their values; fewer if the rank is lower.

    A very wide matrix is first sketched (Halko et al., 2011).
    """
    if matrix.shape[1] <= _EXACT_WIDTH:
        return _leading(matrix.T.float() @ matrix.float(), count)
    width = min(count + _SPARE_AXES, *matrix.shape)
    basis = torch.randn(matrix.shape[1], width, generator=torch.Generator().manual_seed(0))
    for _ in range(2):
        basis = torch.linalg.qr((matrix.T @ (matrix @ basis.to(matrix))).float()).Q
    sketch = (matrix @ basis.to(matrix)).float()
    directions, values = _leading(sketch.T @ sketch, count)
    return basis @ directions, values


def _leading(gram: Tensor, count: int) -> tuple[Tensor, Tensor]:
    squares, directions = (each.to(gram) for each in torch.linalg.eigh(gram.double()))
    kept = (squares > 1e-6 * squares[-1]).nonzero().flatten().flip(0)[:count]
    return directions[:, kept], squares[kept].sqrt()
