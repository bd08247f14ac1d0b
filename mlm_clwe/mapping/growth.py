"""Searches start small: a map of few dimensions cannot fit wrong pairs, so it seldom sticks."""

from collections.abc import Iterator


def _grown(size: int, last: int) -> int:
    return last if 3 * size > last else 2 * size


def sizes(first_words: int, words: int, first_axes: int, axes: int) -> Iterator[tuple[int, int]]:
    """(words, axes), which double from the first to the last. No `first_axes` means all."""
    size = min(first_words, words), min(first_axes or axes, axes)
    yield size
    while size != (words, axes):
        size = _grown(size[0], words), _grown(size[1], axes)
        yield size
