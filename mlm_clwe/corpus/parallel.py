"""Texts that translate each other line by line, or verse by verse."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from mlm_clwe.corpus.omissions import Omissions, quote
from mlm_clwe.corpus.prose import ProseCheck
from mlm_clwe.corpus.reading import CorpusReader, Line
from mlm_clwe.corpus.segmenter import choose_policy
from mlm_clwe.corpus.settings import CorpusSettings
from mlm_clwe.corpus.slips import find_slips
from mlm_clwe.corpus.sources import SCRIPTURE, Source, content_digest, file_format, find_files
from mlm_clwe.corpus.verses import match_verses
from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import PathLike
from mlm_clwe.text.languages import language_codes
from mlm_clwe.text.policy import TextPolicy

logger = logging.getLogger(__name__)

_COPIED_WORDS = 4  # a shorter line, such as a name or `Amen`, may be its own translation
_POLICY_LINES, _TOLD_SLIPS = 20_000, 3


@dataclass(frozen=True)
class ParallelText:
    """Each language's lines are matched with the first's. The files are read when first needed."""

    sources: Mapping[str, Source]
    max_unmatched: float = 0.0

    @classmethod
    def of(cls, paths: Mapping[str, PathLike] | None, settings: CorpusSettings) -> "ParallelText":
        languages = language_codes(paths := paths or {})
        if len(languages) == 1:
            raise ClweError(
                "give the parallel lines of two languages or more, such as en=a.txt sw=b.txt"
            )
        sources = {
            language: Source(language, name, find_files(name), settings.of(language))
            for language, name in zip(languages, paths.values(), strict=True)
        }
        return cls(sources, settings.max_unmatched)

    @property
    def is_scripture(self) -> bool:
        return any(map(_is_scripture, self.sources.values()))

    def digest(self, language: str) -> str:
        """Of all the files, as the others decide which verses are merged."""
        files = [file for _, source in sorted(self.sources.items()) for file in source.files]
        return content_digest(files) if language in self.sources else ""

    @cached_property
    def lines(self) -> dict[str, list[Line]]:
        """Equally many for each language, as they stand."""
        sources = list(self.sources.values())
        if not self.is_scripture:
            return dict(zip(self.sources, _match_lines(sources), strict=True))
        if others := [source for source in sources if not _is_scripture(source)]:
            raise ClweError(
                f"{others[0].name}: has no verse references to match; give every language as USFM "
                "or USX, or every language as files whose lines match"
            )
        return dict(zip(self.sources, match_verses(sources), strict=True))

    def texts(self, language: str, omissions: Omissions) -> list[str]:
        """The lines to learn from. Those that are not prose, or not translated, become empty."""
        options, lines = self.sources[language].options, self.lines[language]
        texts = [line.text if line.text.strip() else "" for line in lines]
        for number in self._copies(language):
            texts[number] = ""
        if options["keep_lines"] == "clean":
            prose = ProseCheck(omissions, options["letters"], options["tokeniser"] == "whitespace")
            texts = [
                text if text and prose.admits(*line) else ""
                for text, line in zip(texts, lines, strict=True)
            ]
            prose.check()
        return texts

    def policy(self, language: str, quick: bool = False) -> TextPolicy:
        """As the lines alone suggest it."""
        sample = "\n".join(line.text for line in self.lines[language][:_POLICY_LINES])
        return choose_policy(language, self.sources[language].options, sample, quick)

    def check(self) -> None:
        """Warn of a few lines that do not translate their partners, and refuse many."""
        words = {}
        for language, lines in self.lines.items():
            policy = self.policy(language, quick=True)
            words[language] = [policy.tokenise(line.text) for line in lines]
        for language in list(self.sources)[1:]:
            self._check_pair(next(iter(self.sources)), language, words)

    def _copies(self, language: str) -> list[int]:
        first, own = next(iter(self.lines.values())), self.lines[language]
        return [
            number
            for number, line in enumerate(own if own is not first else ())
            if len(words := line.text.split()) >= _COPIED_WORDS
            and words == first[number].text.split()
        ]

    def _check_pair(self, first: str, second: str, words: Mapping[str, list[list[str]]]) -> None:
        ours, theirs, copies = self.lines[first], self.lines[second], self._copies(second)
        both = [n for n in range(len(ours)) if words[first][n] and words[second][n]]
        if not both:
            raise ClweError(
                f"{self.sources[second].name}: has no {'verse' if self.is_scripture else 'line'} "
                f"with text that {self.sources[first].name} has too"
            )
        rows = sorted(set(both) - set(copies))
        slips = find_slips(*([words[language][n] for n in rows] for language in (first, second)))
        faults = []
        if copies:
            line = theirs[copies[0]]
            faults.append(
                f"{line.place}: {len(copies):,} lines are the {first} lines untranslated, the "
                f"first of them here: {quote(line.text)}"
            )
        for lines, offset in slips[:_TOLD_SLIPS]:
            start, last = rows[lines[0]], rows[lines[-1]]
            cause = f"they run {abs(offset)} {'late' if offset > 0 else 'early'}"
            faults.append(
                f"{theirs[start].place}: from about here to {theirs[last].number}, the lines do "
                f"not translate those of {self.sources[first].name}; "
                + (cause if offset else "they are out of step, or another text")
            )
        share = (len(copies) + sum(len(slip.lines) for slip in slips)) / len(both)
        if share > self.max_unmatched:
            raise ClweError(
                f"{'. '.join(faults)}. {share:.0%} of the lines do not match; mend the files, or "
                "raise corpus.max_unmatched to go on"
            )
        for fault in faults:
            logger.warning(fault)


def _is_scripture(source: Source) -> bool:
    return file_format(source.files[0]) in SCRIPTURE


def _match_lines(sources: Sequence[Source]) -> list[list[Line]]:
    """Blank lines at the end of a file need no partner."""
    found = [list(CorpusReader(source, None).every_line()) for source in sources]
    common = min(map(len, found), default=0)
    for source, lines in zip(sources, found, strict=True):
        if any(line.text.strip() for line in lines[common:]):
            shortest = sources[list(map(len, found)).index(common)]
            raise ClweError(
                f"{source.name}: has {len(lines):,} lines, but {shortest.name} has {common:,}; "
                "parallel files match line by line, so leave a line empty where it is missing"
            )
    return [lines[:common] for lines in found]
