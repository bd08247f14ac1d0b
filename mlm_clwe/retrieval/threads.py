"""NumPy work on all cores, without torch."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import Lock
from typing import TypeVar

from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")

_LEAST_ROWS = 64  # of a product, or its time goes into reading the other matrix
_limiting = Lock()  # the limit is the whole process's, so only one caller may set and lift it


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def blas_threads() -> int:
    """As many as there are cores, unless a variable such as OMP_NUM_THREADS says fewer."""
    return min((library["num_threads"] for library in _blas().info()), default=1)


def by_rows(work: Callable[[slice], Result], rows: int, threads: int) -> list[Result]:
    """`work` on even shares of the rows, side by side.

    BLAS gets one thread in each share. Its own would speed up nothing but the products, and
    would spin in the way of whatever follows them.
    """
    shares = max(1, min(threads, rows // _LEAST_ROWS))
    if not _limiting.acquire(blocking=False):
        return [work(slice(0, rows))]
    try:
        with _blas().limit(limits=max(1, threads // shares)):
            if shares == 1:
                return [work(slice(0, rows))]
            cuts = [rows * share // shares for share in range(shares + 1)]
            with ThreadPoolExecutor(shares) as pool:
                return list(pool.map(work, map(slice, cuts, cuts[1:])))
    finally:
        _limiting.release()
