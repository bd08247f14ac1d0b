"""The spreadsheet of a review: questions out, answers in."""

import logging
import re

from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import PathLike, read_lines
from mlm_clwe.io.lexicon import senses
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


def read_review_sheet(run: Run, path: PathLike, encoding: str | None = None) -> Answers:
    """A correction rejects the suggestion beside it, unless that is marked right as well."""
    lines = list(read_lines(path, encoding))
    start = next((at for at, line in enumerate(lines) if RIGHT in line.lower()), None)
    if start is None:
        raise ClweError(f"{path}: no header with the column `{RIGHT}`; is it a review sheet?")
    (line, header), *rows = parse_csv(path, lines, start)
    source, target, columns = _columns(run, f"{path}, line {line}", header)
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
