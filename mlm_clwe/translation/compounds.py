"""Cutting a rare word into two common ones (Koehn and Knight, 2003)."""

from collections.abc import Mapping

_SHORTEST_PART, _LONGEST_JOINT, _LONGEST_WORD = 4, 1, 60


def split_compound(word: str, counts: Mapping[str, int]) -> list[str]:
    """The commonest two of `counts` that make up the word, or else the word itself."""
    if word in counts or len(word) > _LONGEST_WORD or any(map(str.isdigit, word)):
        return [word]
    cuts = [
        [word[:end], word[start:]]
        for end in range(_SHORTEST_PART, len(word))
        for start in range(end, min(end + _LONGEST_JOINT, len(word) - _SHORTEST_PART) + 1)
        if word[:end] in counts and word[start:] in counts
    ]
    return max(cuts, key=lambda parts: counts[parts[0]] * counts[parts[1]], default=[word])
