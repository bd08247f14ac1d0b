"""Writing a NumPy matrix."""

from types import SimpleNamespace

import numpy as np

from mlm_clwe.io.files import PathLike, atomic_write


def write_array(path: PathLike, array: np.ndarray) -> None:
    with atomic_write(path, "wb") as file:
        # Given a real file, NumPy writes past Python, and a failure loses its cause.
        np.save(SimpleNamespace(write=file.write), array)
