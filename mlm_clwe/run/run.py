"""A finished run: its folder, and everything that can be asked of it without torch."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mlm_clwe.embeddings import Embeddings, unit_rows
from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import PathLike, read_json
from mlm_clwe.run.answers import Answers
from mlm_clwe.run.confidence import RIVALS, confidence, signs, stated_accuracy, usual_cosines
from mlm_clwe.run.layout import FORMAT_VERSION, LOOKUP, SUMMARY
from mlm_clwe.run.lookup import BLOCK_SCORES, Candidates, Language, Neighbourhoods, search
from mlm_clwe.run.pivot import PivotSearch
from mlm_clwe.run.torch_table import TorchTable
from mlm_clwe.text.policy import TextPolicy

VERDICTS = ("failed", "uncertain", "aligned")  # worst first
_MOST_QUERIES = 2048  # at a time; more would take memory and save no time


class Translation(NamedTuple):
    """One candidate for a word. The best has rank 1."""

    source: str
    target: str
    rank: int
    confidence: float
    """The estimated chance, from 0 to 1, that the translation is right; 1 if the user said so."""
    cosine: float
    unseen: bool
    """The source word has no vector of its own, and got one from its spelling."""


def check_limits(top: int, min_confidence: float) -> None:
    if top < 1:
        raise ClweError(f"the number of candidates must be 1 or more, not {top}")
    if not 0 <= min_confidence <= 1:
        raise ClweError(f"a confidence lies between 0 and 1; {min_confidence:g} does not")


def _read_summary(folder: Path) -> dict[str, Any]:
    path = folder / SUMMARY
    if not path.is_file():
        cause = f"it has no {SUMMARY}" if folder.is_dir() else "there is no such folder"
        raise ClweError(f"{folder}: not a finished run; {cause}")
    summary = read_json(path)
    version = summary.get("format_version") if isinstance(summary, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ClweError(
            f"{path}: run format {version} is newer than format {FORMAT_VERSION}, "
            "which this version reads; upgrade mlm-clwe"
        )
    kinds = {"languages": list, "verdict": str, "pairs": list}
    if version != FORMAT_VERSION or any(type(summary.get(key)) is not kinds[key] for key in kinds):
        raise ClweError(f"{path}: not the summary of an mlm-clwe run")
    return summary


class Run:
    """The result of `train` or `align`. Files are opened, as memory maps, when first needed."""

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder)
        self.summary = _read_summary(self.folder)
        self.languages: list[str] = self.summary["languages"]
        self.verdict: str = self.summary["verdict"]
        self._loaded: dict[str, Language] = {}
        self._usual: dict[tuple[str, str], np.ndarray] = {}

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r}, {', '.join(self.languages)}: {self.verdict})"

    def _language(self, name: str) -> Language:
        if name not in self.languages:
            known = ", ".join(self.languages)
            raise ClweError(f"{self.folder}: has no language {name!r}; it has {known}")
        if name not in self._loaded:
            self._loaded[name] = Language.load(self.folder / LOOKUP, name)
        return self._loaded[name]

    def __getitem__(self, language: str) -> Embeddings:
        return self._language(language).embeddings

    def __iter__(self) -> Iterator[str]:
        return iter(self.languages)

    def policy(self, language: str) -> TextPolicy:
        return self[language].text_policy

    def tokenise(self, text: str, language: str) -> list[str]:
        """Cut text into words exactly as the run's corpus was cut."""
        return self.policy(language).tokenise(text)

    def spell(self, word: str, language: str) -> str:
        """The form in which the vocabulary holds a user's word, or would hold it."""
        return self._language(language).spell(word)

    def vector(self, word: str, language: str) -> np.ndarray:
        """The vector of any word. An unseen word borrows from the words that are spelt like it,
        and is zero if there are none."""
        return self._language(language).vector(word)

    def direction(self, source: str | None = None, target: str | None = None) -> tuple[str, str]:
        """Check two languages. One that is not named is the run's first that is still free."""
        free = (name for name in self.languages if name not in (source, target))
        source, target = source or next(free), target or next(free)
        if self._language(source) is self._language(target):
            raise ClweError(f"the source and the target language are both {source!r}")
        return source, target

    def pair(self, source: str | None = None, target: str | None = None) -> dict[str, Any]:
        """The verdict on two languages, with its estimated accuracy, advice and evidence.

        Each language is judged against the run's first. Two others get the worse of their verdicts.
        """
        hub, names = self.languages[0], self.direction(source, target)
        pairs = [p for p in self.summary["pairs"] if p["source"] == hub and p["target"] in names]
        return min(pairs, key=lambda p: (VERDICTS.index(p["verdict"]), stated_accuracy(p)))

    def translate(
        self, word: str, source: str | None = None, target: str | None = None, top: int = 5
    ) -> list[Translation]:
        """The best candidates by CSLS; none for a word whose vector is zero.

        The query is cut as the corpus was, and each of its words gets its candidates.
        """
        return list(self.lexicon(source, target, [word], top))

    def lexicon(
        self,
        source: str | None = None,
        target: str | None = None,
        words: Iterable[str] | None = None,
        top: int = 1,
        min_confidence: float = 0.0,
    ) -> Iterator[Translation]:
        """Translate `words`, by default the whole vocabulary from its most frequent word down."""
        check_limits(top, min_confidence)
        source, target = self.direction(source, target)
        found = self._translations(source, target, words, top)
        return (entry for entry in found if entry.confidence >= min_confidence)

    def _searcher(
        self, source: str, target: str
    ) -> Callable[[np.ndarray, np.ndarray, int], Candidates]:
        folder, hub = self.folder / LOOKUP, self.languages[0]
        if hub not in (source, target):
            guides = (Neighbourhoods.load(folder, hub, name) for name in (source, target))
            return PivotSearch(self[source].matrix, self[target].matrix, *guides).search
        around, targets = Neighbourhoods.load(folder, source, target), self[target].matrix
        return lambda queries, own_rows, top: search(queries, own_rows, targets, around, top)

    def _translations(
        self, source: str, target: str, words: Iterable[str] | None, top: int
    ) -> Iterator[Translation]:
        language, own, other = self._language(source), self[source], self[target]
        find = self._searcher(source, target)
        answers = Answers.load(self.folder).between(source, target)
        pair = self.pair(source, target)
        asked = map(language.spell, own.words if words is None else words)
        # The user may have translated a phrase, or a word that the tokeniser would cut.
        spelt = chain.from_iterable([q] if q in answers else language.cut(q) for q in asked)
        if (usual := self._usual.get((source, target))) is None:
            usual = self._usual[source, target] = usual_cosines(own, find)
        while block := list(islice(spelt, min(BLOCK_SCORES // len(other) + 1, _MOST_QUERIES))):
            queries = unit_rows(np.stack([language.vector(word) for word in block]))
            own_rows = np.array([own.index.get(word, len(own)) for word in block])
            depth = top + max(len(answers.get(word, ())) for word in block)
            found = find(queries, own_rows, max(depth, RIVALS))
            chances = confidence(signs(found, depth, block, language, other.words, pair, usual))
            usable = np.isfinite(found.scores[:, :depth]) & queries.any(axis=1, keepdims=True)
            columns = usable, found.rows[:, :depth], chances, found.cosines[:, :depth]
            for word, query, *listed in zip(
                block, queries, *(column.tolist() for column in columns), strict=True
            ):
                given = answers.get(word, {})
                ranked = [
                    (answer, 1.0, float(query @ unit_rows(self.vector(answer, target))))
                    for answer in given
                    if given[answer]
                ]
                for is_usable, row, chance, cosine in zip(*listed, strict=True):
                    if is_usable and other.words[row] not in given:
                        ranked.append((other.words[row], chance, cosine))
                unseen = word not in own
                for rank, (answer, chance, cosine) in enumerate(ranked[:top], 1):
                    yield Translation(
                        word, answer, rank, round(chance, 3), round(cosine, 3), unseen
                    )

    def to_torch(self, *languages: str, freeze: bool = True) -> TorchTable:
        """One embedding table for the named languages, or for all. Needs torch, not Lightning."""
        return TorchTable([self[name] for name in languages or self.languages], freeze)


def load(run: Run | PathLike) -> Run:
    """Open the run that `train` or `align` left in a folder. One that is open is passed through."""
    return run if isinstance(run, Run) else Run(run)
