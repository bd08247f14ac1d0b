"""Cross-domain similarity local scaling (Conneau et al., 2018), on arrays or tensors.

    CSLS(x, z) = 2 cos(x, z) - penalty(x) - penalty(z)

A word's penalty is its mean cosine with its nearest neighbours in the other language. Look-ups
use this on NumPy arrays, so that they need not wait for torch.
"""

from typing import Any

NEIGHBOURS = 10


def to_csls(cosines: Any, row_penalties: Any, column_penalties: Any) -> Any:
    """Turn [rows, candidates] cosines into scores, in place."""
    cosines *= 2
    cosines -= column_penalties
    cosines -= row_penalties[:, None]
    return cosines
