"""The spreadsheet of a review: questions out, answers in."""

import csv
import logging
import math
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from mlm_clwe.core.answers import Answers
from mlm_clwe.core.errors import ClweError
from mlm_clwe.core.files import PathLike, atomic_write, check_new_file, format_suffix, read_lines
from mlm_clwe.core.lexicon import senses
from mlm_clwe.core.run import Run, Translation
from mlm_clwe.core.tables import format_csv, from_spreadsheet
from mlm_clwe.results.examples import example_sentences
from mlm_clwe.training.folder import stored_corpus

RIGHT = "right (y/n)"
CANDIDATES = 4
_CORRECTION = re.compile(r"correction \((.+)\)")
_MARKS = dict.fromkeys(["y", "yes", "1", "true", "ok"], True)
_MARKS |= dict.fromkeys(["n", "no", "0", "false"], False)
_POOL = 20  # frequent words considered for each row

logger = logging.getLogger(__name__)


def _direction(run: Run, source: str | None, target: str | None) -> tuple[str, str]:
    source, target = run.direction(source, target)
    if run.languages[0] not in (source, target):
        raise ClweError(
            f"a review pairs {run.languages[0]}, the run's first language, with another"
        )
    return source, target


def choose_questions(run: Run, source: str, target: str, rows: int) -> list[list[Translation]]:
    """Frequent words with doubtful translations: a frequent word is the context of many others."""
    answers = Answers.load(run.folder).between(source, target)
    words = [
        word
        for word in run[source].words
        if any(map(str.isalpha, word)) and not any(answers.get(word, {}).values())
    ][: _POOL * rows]
    found = run.lexicon(source, target, words, CANDIDATES)
    questions = [list(group) for _, group in groupby(found, lambda entry: entry.source)]

    def usefulness(candidates: list[Translation]) -> float:
        best = candidates[0]
        return (1 - best.confidence) ** 2 / math.sqrt(run[source].index[best.source] + 200)

    return sorted(questions, key=usefulness, reverse=True)[:rows]


def _examples(run: Run, language: str, words: list[str]) -> list[str]:
    corpus = stored_corpus(run.folder, language)
    found = example_sentences(corpus, words) if corpus else {}
    return [" | ".join(found.get(word, ())) for word in words]


def write_review_sheet(
    run: Run | PathLike,
    path: PathLike,
    source: str | None = None,
    target: str | None = None,
    rows: int = 100,
) -> None:
    """Write the pairs most worth checking, with example sentences, to a new CSV or TSV file."""
    run = run if isinstance(run, Run) else Run(run)
    source, target = _direction(run, source, target)
    _check_plain_text(path)
    check_new_file(path)
    if rows < 1:
        raise ClweError(f"the number of rows must be 1 or more, not {rows}")
    questions = choose_questions(run, source, target, rows)
    header = [source, target, RIGHT, f"correction ({target})", "confidence", "other candidates"]
    header += [f"examples ({source})", f"examples ({target})"]
    examples = zip(
        _examples(run, source, [best.source for best, *_ in questions]),
        _examples(run, target, [best.target for best, *_ in questions]),
        strict=True,
    )
    table = [
        [best.source, best.target, "", "", best.confidence, ", ".join(e.target for e in rest), *use]
        for (best, *rest), use in zip(questions, examples, strict=True)
    ]
    with atomic_write(path) as file:
        # Without a BOM, Excel reads the file in the machine's legacy encoding.
        file.write(
            "\ufeff" + format_csv(header, table, "\t" if format_suffix(path) == ".tsv" else ",")
        )
    logger.info("Wrote %d pairs to %s; fill in `%s` or `%s`", len(table), path, *header[2:4])


def _check_plain_text(path: PathLike) -> None:
    if format_suffix(path) in (".xlsx", ".xls", ".ods", ".numbers"):
        raise ClweError(f"{path}: a review sheet is saved as CSV (UTF-8) or TSV")


def _rows(path: PathLike, encoding: str | None) -> Iterator[tuple[int, list[str]]]:
    """The header and the rows under it, with line numbers. The header shows the separator."""
    lines = [f"{line}\n" for line in read_lines(path, encoding)]
    start = next((at for at, line in enumerate(lines) if RIGHT in line.lower()), None)
    if start is None:
        raise ClweError(f"{path}: no header with the column `{RIGHT}`; is it a review sheet?")
    separator = max("\t;,", key=lines[start].count)
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            yield start + reader.line_num, [from_spreadsheet(cell.strip()) for cell in cells]
    except csv.Error as error:
        raise ClweError(f"{path}, line {start + reader.line_num}: {error}") from None


def _columns(run: Run, place: str, header: list[str]) -> tuple[str, str, list[int]]:
    """The languages, and where the word, its translation, the mark and the correction stand."""
    names, known = [cell.lower() for cell in header], {name.lower(): name for name in run}
    codes = [name for name in names if name in known]
    targets = [match[1] for match in map(_CORRECTION.fullmatch, names) if match]
    if len(set(codes)) != 2 or len(targets) != 1 or targets[0] not in codes or RIGHT not in names:
        raise ClweError(
            f"{place}: expected columns for two of {', '.join(run)}, `{RIGHT}` and "
            "`correction (LANGUAGE)`, as `review` writes them"
        )
    (target,), (source,) = targets, set(codes) - set(targets)
    columns = [names.index(name) for name in (source, target, RIGHT, f"correction ({target})")]
    return *_direction(run, known[source], known[target]), columns


def read_review_sheet(run: Run, path: PathLike, encoding: str | None = None) -> Answers:
    """A correction rejects the suggestion beside it, unless that is marked right as well."""
    _check_plain_text(path)
    (line, header), *rows = _rows(path, encoding)
    source, target, columns = _columns(run, f"{Path(path)}, line {line}", header)
    answers = Answers()
    for line, cells in rows:
        word, suggestion, mark, correction = ("".join(cells[at : at + 1]) for at in columns)
        if mark.lower() not in (*_MARKS, "", "?"):
            raise ClweError(
                f"{path}, line {line}: {mark[:40]!r} under `{RIGHT}` is neither y nor n; "
                f"a better translation belongs under `correction ({target})`"
            )
        right = _MARKS.get(mark.lower(), False if correction else None)
        if right is None:
            continue
        if not word or not (suggestion or correction):
            raise ClweError(f"{path}, line {line}: an answer without its word or translation")
        said = {suggestion: right} | dict.fromkeys(senses(correction.replace("\n", ";")), True)
        word = run.policy(source).normalise(word)
        for translation in filter(None, said):
            spelt = run.policy(target).normalise(translation)
            answers.add(source, word, target, spelt, said[translation])
    if not answers:
        raise ClweError(f"{path}: no row has an answer; put y or n under `{RIGHT}`, and save it")
    return answers
