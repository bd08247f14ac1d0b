"""How alike two words are spelt, in whatever scripts."""

from anyascii import anyascii
from rapidfuzz.distance import Indel


def likeness(word: str, other: str) -> float:
    """From 0, where half of their letters or fewer agree in Latin script, to 1."""
    first, second = (anyascii(each).lower() or each for each in (word, other))
    return max(2 * Indel.normalized_similarity(first, second) - 1, 0.0)
