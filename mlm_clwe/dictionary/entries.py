"""What a dictionary holds."""

from typing import NamedTuple

from mlm_clwe.io.guesses import guess_note


class Meaning(NamedTuple):
    word: str
    confidence: float
    """As of a `Translation`: 1 only if the user gave it for the headword."""

    @property
    def note(self) -> str:
        """Empty unless it is a guess."""
        return guess_note(*self) if self.confidence < 1 else ""


class Entry(NamedTuple):
    headword: str
    forms: dict[str, int | None]
    """With their counts, the commonest first. A run without its text has no counts."""
    meanings: list[Meaning]
    """The likeliest first."""
    examples: list[str]

    @property
    def variants(self) -> list[str]:
        return [form for form in self.forms if form != self.headword]

    @property
    def counted_forms(self) -> str:
        return ", ".join(f"{form} ({n})" if n else form for form, n in self.forms.items())


class Draft(NamedTuple):
    """A dictionary from the language `source` into `target`."""

    source: str
    target: str
    entries: list[Entry]
    """In the order of their commonest forms."""
