"""What was left out of a corpus, for the run to say. It quotes the text, so it is not stored."""

from collections import Counter

_QUOTED_CHARACTERS = 80


class Omissions:
    """For each kind of line or sentence, how many, and the first."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._samples: dict[str, str] = {}

    def add(self, kind: str, count: int, sample: str) -> None:
        self._counts[kind] += count
        self._samples.setdefault(kind, sample)

    def describe(self) -> list[str]:
        return [
            f"left out {kind}: {count:,}, such as {self._samples[kind]}"
            for kind, count in self._counts.items()
        ]


def quote(text: str, around: int = 0) -> str:
    """A short stretch of `text` near a position, on one line and safe for a terminal."""
    start = max(around - _QUOTED_CHARACTERS // 2, 0)
    end = start + _QUOTED_CHARACTERS
    return repr("…" * (start > 0) + text[start:end] + "…" * (end < len(text)))
