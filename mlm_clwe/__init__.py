"""Cross-lingual word embeddings from monolingual text alone."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mlm_clwe.core.embeddings import Embeddings as Embeddings
    from mlm_clwe.core.errors import ClweError as ClweError

# Imported on first use, so that a look-up never waits for torch.
_MODULE_OF = {
    "ClweError": "core.errors",
    "Embeddings": "core.embeddings",
}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
