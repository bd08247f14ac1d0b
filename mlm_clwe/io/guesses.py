"""How a draft marks its guesses, so that one which comes back untouched is not taken as known.

The mark repeats the guess. To correct the meaning, or to delete the mark, is to vouch for it.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from mlm_clwe.io.pair_rows import PairRow

UNCHECKED = "unchecked"  # the header of a table's column of marks
LIKELY, CERTAIN = 0.5, 0.9  # the chances from which a pair teaches, and is given as an answer

_NOTE = re.compile(r"unchecked guess: (.+?) \(confidence ([01](?:[.,]\d+)?)\)", re.IGNORECASE)


def guess_note(meaning: str, confidence: float) -> str:
    return f"Unchecked guess: {meaning} (confidence {confidence:.2f})"


def is_same(meaning: str, guess: str) -> bool:
    """Editors change the Unicode form and the letter case unasked. A gloss has _ for a space."""
    first, second = (unicodedata.normalize("NFC", each).casefold() for each in (meaning, guess))
    return first.replace("_", " ") == second.replace("_", " ")


def noted_confidence(meaning: str, notes: Iterable[str]) -> float | None:
    """That of the note which calls `meaning` a guess, if there is one."""
    found = (match for note in notes for match in _NOTE.findall(note))
    return next((float(n.replace(",", ".")) for guess, n in found if is_same(meaning, guess)), None)


def guess_chance(confidence: float) -> float:
    """A likely guess may teach, but none becomes an answer."""
    return min(confidence, CERTAIN - 0.01)


def weigh_guesses(rows: Sequence[PairRow]) -> list[PairRow]:
    """Beside pairs that the user vouches for, guesses would only teach a run its own errors."""
    alone = all(row.unchecked for row in rows)
    return [
        row._replace(chance=guess_chance(row.chance or 0) * alone) if row.unchecked else row
        for row in rows
    ]
