"""What people write in a cell of a word list, besides the word."""

import unicodedata


def without_punctuation(text: str, letters: str = "") -> str:
    """`text` without the punctuation and spaces at its ends, but for those among `letters`."""
    marks = {mark for mark in text if unicodedata.category(mark)[0] in "PZ"} - set(letters)
    return text.strip("".join(marks))
