"""Score a task's cells on the same queries among the same candidates."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlm_clwe.comparison.cells import Cell, digest
from mlm_clwe.comparison.study import Task
from mlm_clwe.errors import ClweError
from mlm_clwe.evaluation.ranking import rank, select_rows
from mlm_clwe.io.files import read_json, write_json
from mlm_clwe.io.lexicon import Lexicon, Match, read_lexicon, word_finder
from mlm_clwe.io.tables import write_csv
from mlm_clwe.retrieval.settings import RetrievalSettings, Rule
from mlm_clwe.text.policy import TextPolicy

logger = logging.getLogger(__name__)

_KEPT_CANDIDATES = 5


@dataclass(frozen=True)
class Direction:
    """The gold pairs, and the known pairs, from one of a task's languages to the other."""

    source: str
    target: str
    gold: Lexicon
    known: Lexicon

    @property
    def name(self) -> str:
        return f"{self.source}-{self.target}"


def read_directions(task: Task) -> list[Direction]:
    first, second = task.languages
    gold = read_lexicon(task.dictionary, languages=(first, second))
    back, known = gold.reversed(), Lexicon([])
    if task.reverse_dictionary:
        back = read_lexicon(task.reverse_dictionary, languages=(second, first))
    if task.seed_dictionary:
        known = read_lexicon(task.seed_dictionary, languages=(first, second))
    return [Direction(first, second, gold, known), Direction(second, first, back, known.reversed())]


def common_words(cells: Sequence[Cell]) -> dict[str, list[str]]:
    """For each language, the words that every cell has, in the first cell's order."""
    words: dict[str, list[str]] = {}
    for cell in cells:
        for space in cell.spaces():
            earlier = words.get(space.language, space.embeddings.words)
            words[space.language] = [word for word in earlier if word in space.embeddings]
            if not words[space.language]:
                raise ClweError(f"{cell}: shares no {space.language} word with the other methods")
    return words


def common_queries(direction: Direction, words: dict[str, list[str]]) -> Match:
    source, target = words[direction.source], words[direction.target]
    policies = TextPolicy(direction.source), TextPolicy(direction.target)
    match = direction.gold.match(source, target, *policies)
    find = word_finder(source, policies[0])
    given = [row for word, _ in direction.known.pairs if (row := find(word)) is not None]
    seen = np.isin(match.pairs[:, 0], given)
    if seen.all():
        raise ClweError(f"{direction.gold.name}: every query also stands in the seed dictionary")
    if seen.any():
        count = len(set(match.pairs[seen, 0]))
        logger.info("%s: left out %d queries that the seed dictionary has", direction.name, count)
    return Match(match.pairs[~seen], match.missing)


def score_cell(
    cell: Cell,
    direction: Direction,
    words: dict[str, list[str]],
    match: Match,
    retrieval: Rule,
    device: str,
) -> list[bool]:
    """Whether each query was right. The predictions are kept, and reused while they hold."""
    stored = cell.folder / f"hits.{direction.name}.json"
    key = digest([cell.origin, cell.record, words, match.pairs.tolist(), retrieval])
    if stored.exists() and (earlier := read_json(stored))["key"] == key:
        return earlier["hits"]

    spaces = {space.language: space.embeddings for space in cell.spaces()}
    source, target = (
        select_rows(spaces[name], np.array([spaces[name].index[word] for word in words[name]]))
        for name in (direction.source, direction.target)
    )
    answers = match.answers()
    ranking = rank(source, target, answers, _KEPT_CANDIDATES, RetrievalSettings(retrieval), device)
    hits = ranking.hits().tolist()

    def spell(rows: Sequence[int]) -> str:
        return " ".join(target.words[row] for row in rows if row >= 0)

    rows = [
        (source.words[query], spell(found[:1]), int(hit), spell(sorted(right)), spell(found[1:]))
        for (query, right), found, hit in zip(
            answers.items(), ranking.candidates.tolist(), hits, strict=True
        )
    ]
    header = ["source", "target", "correct", "gold", "runners_up"]
    write_csv(cell.folder / f"predictions.{direction.name}.tsv", header, rows)
    write_json(stored, {"key": key, "hits": hits})
    return hits
