"""The spreadsheet of a review: questions out, answers in."""

import logging
import re
from collections.abc import Iterable

from mlm_clwe.errors import ClweError
from mlm_clwe.io.cells import is_workbook, read_workbook
from mlm_clwe.io.entries import is_doubted, is_placeholder, senses, without_notes
from mlm_clwe.io.files import PathLike, read_lines
from mlm_clwe.io.tables import check_new_table, parse_csv, write_csv
from mlm_clwe.report.examples import example_sentences
from mlm_clwe.review.questions import choose_questions
from mlm_clwe.run.answers import Answers
from mlm_clwe.run.folder import stored_corpus
from mlm_clwe.run.run import Run, load

RIGHT = "right (y/n)"
_CORRECTION = re.compile(r"correction \((.+)\)")
_MARKS = dict.fromkeys(["y", "yes", "1", "true", "ok"], True)
_MARKS |= dict.fromkeys(["n", "no", "0", "false"], False)

logger = logging.getLogger(__name__)


def _direction(run: Run, source: str | None, target: str | None) -> tuple[str, str]:
    source, target = run.direction(source, target)
    if run.languages[0] not in (source, target):
        raise ClweError(
            f"a review pairs {run.languages[0]}, the run's first language, with another"
        )
    return source, target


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
    run = load(run)
    source, target = _direction(run, source, target)
    check_new_table(path)
    if rows < 1:
        raise ClweError(f"the number of rows must be 1 or more, not {rows}")
    questions = choose_questions(run, source, target, rows)
    if not questions:
        raise ClweError(f"{run.folder}: no {source} word is left to ask about")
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
    write_csv(path, header, table)
    logger.info("Wrote %d pairs to %s; fill in `%s` or `%s`", len(table), path, *header[2:4])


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


def _rows(path: PathLike, encoding: str | None) -> list[tuple[int, list[str]]]:
    """Line numbers and cells, from the header on."""

    def header_at(lines: Iterable[str]) -> int | None:
        return next((at for at, line in enumerate(lines) if RIGHT in line.lower()), None)

    if is_workbook(path):
        sheets = {
            name: list(rows.items())[start:]
            for name, rows in read_workbook(path).items()
            if (start := header_at(map(" ".join, rows.values()))) is not None
        }
        if len(sheets) > 1:
            names = ", ".join(map(repr, sheets))
            raise ClweError(f"{path}: {names} are all review sheets; keep one of them")
        if sheets:
            return sheets.popitem()[1]
    elif (start := header_at(lines := list(read_lines(path, encoding)))) is not None:
        return list(parse_csv(path, lines, start))
    raise ClweError(f"{path}: no header with the column `{RIGHT}`; is it a review sheet?")


def _corrections(cell: str, word: str) -> list[str]:
    """Without the marks for "I do not know", and without guesses, such as `hund?`."""
    given = filter(None, senses(cell.replace("\n", ";")))
    sure = (each for each in given if not is_placeholder(each, word) and not is_doubted(each, word))
    return list(map(without_notes, sure))


def read_review_sheet(run: Run, path: PathLike, encoding: str | None = None) -> Answers:
    """A correction rejects the suggestion beside it, unless that is marked right as well."""
    (line, header), *rows = _rows(path, encoding)
    source, target, columns = _columns(run, f"{path}, line {line}", header)
    marks: dict[tuple[str, str], dict[bool, int]] = {}  # a line that says so
    for line, cells in rows:
        word, suggestion, mark, correction = ("".join(cells[at : at + 1]) for at in columns)
        if mark and mark.lower() not in _MARKS and not is_placeholder(mark, RIGHT):
            raise ClweError(
                f"{path}, line {line}: {mark[:40]!r} under `{RIGHT}` is neither y nor n; "
                f"a better translation belongs under `correction ({target})`"
            )
        if not mark and correction.lower() in _MARKS:
            logger.warning(
                f"{path}, line {line}: {correction!r} looks like a mark in the wrong column, so "
                f"the row is skipped; if it is the translation, put n under `{RIGHT}`"
            )
            continue
        better = _corrections(correction, word)
        right = _MARKS.get(mark.lower(), False if better and not mark else None)
        if right is None:
            continue
        if not word or not (suggestion or better):
            raise ClweError(f"{path}, line {line}: an answer without its word or translation")
        said = {suggestion: right} | dict.fromkeys(better, True)
        spelt = {run.spell(each, target): said[each] for each in filter(None, said)}
        for translation, verdict in spelt.items():
            marks.setdefault((run.spell(word, source), translation), {})[verdict] = line
    answers = Answers()
    for (word, translation), lines in marks.items():
        if len(lines) == 1:
            answers.add(source, word, target, translation, True in lines)
        else:
            logger.warning(
                f"{path}: line {lines[True]} accepts {word} → {translation} and line "
                f"{lines[False]} rejects it, so it has no answer"
            )
    if not answers:
        raise ClweError(f"{path}: no row has an answer; put y or n under `{RIGHT}`, and save it")
    return answers
