"""How text is read and which words make the vocabulary."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

from annotated_types import Interval, MinLen

from mlm_clwe.errors import ClweError
from mlm_clwe.settings import Count, CountOrZero, Settings, Share
from mlm_clwe.text.languages import DEFAULT, language_codes

Tokeniser = Literal["auto", "words", "whitespace", "sentencepiece"]
KeptLines = Literal["clean", "all"]
VocabularySize = Annotated[int, Interval(ge=1, le=2_000_000)]
Name = Annotated[str, MinLen(1)]

PER_LANGUAGE = (
    "min_count",
    "max_vocab",
    "tokeniser",
    "letters",
    "encoding",
    "text_column",
    "keep_lines",
)


@dataclass(frozen=True)
class CorpusSettings(Settings):
    """Reading and counting.

    Each setting of `PER_LANGUAGE` is one value, or a value for each language, as in
    `{"default": 5, "haw": 2}`.
    """

    min_count: Count | dict[str, Count] | None = None
    """A word enters the vocabulary when it is seen this often: by default 5 times, or twice if
    the language has no text but a few parallel lines."""
    max_vocab: VocabularySize | dict[str, VocabularySize] = 200_000
    """The vocabulary holds at most this many words, the most frequent."""
    tokeniser: Tokeniser | dict[str, Tokeniser] = "auto"
    """`words` splits at anything but letters, marks and digits; `whitespace` keeps the units of
    tokenised text; `sentencepiece` also cuts scripts without spaces; `auto` is `words`, with the
    word separators, the apostrophes and the cutting that the text shows it needs."""
    letters: str | dict[str, str] = ""
    """More characters that count as letters, such as the apostrophe."""
    encoding: Name | dict[str, Name] = "utf-8"
    """The encoding of the text files."""
    text_column: Name | dict[str, Name] = "text"
    """The column that holds the text in JSON Lines, Parquet and Hugging Face datasets."""
    keep_lines: KeptLines | dict[str, KeptLines] = "clean"
    """`clean` leaves out markup, repeats and the other languages, and refuses text that is not
    prose; `all` reads every line as it stands."""
    max_unmatched: Share = 0.05
    """Share of parallel lines that may be out of step or untranslated; more are refused."""
    dictionary_encoding: Name = "utf-8"
    """The encoding of the dictionaries, which seldom come from where the text does."""
    workers: CountOrZero = 0
    """Processes that tokenise a large corpus; 0 takes one a core, up to 8. Results are the same."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in PER_LANGUAGE:
            if isinstance(value := getattr(self, name), dict):
                language_codes(key for key in value if key != DEFAULT)
        letters = self.letters.values() if isinstance(self.letters, dict) else [self.letters]
        self.require("letters", not any(map(str.isspace, "".join(letters))), "free of white space")

    def of(self, language: str, has_only_lines: bool = False) -> dict[str, Any]:
        """The settings that decide one language's result, each with its one value."""
        values = {name: getattr(self, name) for name in PER_LANGUAGE}
        own = {
            name: value.get(language, value.get(DEFAULT, getattr(CorpusSettings, name)))
            if isinstance(value, dict)
            else value
            for name, value in values.items()
        }
        # Two lines often tell a word's translation, where raw text needs many more.
        return own | {"min_count": own["min_count"] or (2 if has_only_lines else 5)}

    def without(self, languages: Collection[str]) -> "CorpusSettings":
        """The same, less the values for these languages."""
        kept: dict[str, Any] = {
            name: {key: own for key, own in value.items() if key not in languages}
            for name in PER_LANGUAGE
            if isinstance(value := getattr(self, name), dict)
        }
        return replace(self, **kept)

    def check_languages(self, languages: Iterable[str]) -> None:
        """Refuse a value for a language that has no corpus: it is most likely a slip."""
        known = list(languages)
        for name in PER_LANGUAGE:
            value = getattr(self, name)
            if isinstance(value, dict) and (unknown := value.keys() - {DEFAULT, *known}):
                raise ClweError(
                    f"{name} is set for {min(unknown)}, but the languages are {', '.join(known)}"
                )
