"""`mlm-clwe translate`: candidates for some words, or the whole lexicon. Never imports torch."""

import argparse
import json
import logging
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from mlm_clwe.cli.main import verb_parser
from mlm_clwe.cli.space_arguments import add_direction
from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import atomic_write, check_new_file, decode_lines

if TYPE_CHECKING:
    from mlm_clwe.run.run import Run, Translation

FORMATS = ("table", "tsv", "csv", "json")
_MOSTLY_RIGHT = 50  # per cent

logger = logging.getLogger(__name__)


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = verb_parser("translate")
    add = parser.add_argument
    parser.epilog = (
        "A word that starts with a hyphen goes after `--`, as in `translate RUN -- -ing`."
    )
    add("run", metavar="RUN", help="the folder of a finished run")
    add("words", metavar="WORD", nargs="*", help="words to look up (default: standard input)")
    add_direction(parser)
    add("--all", action="store_true", help="translate every word, the most frequent first")
    add("--top", type=int, metavar="N", help="candidates for each word (default: 5; 1 with --all)")
    add("--min-confidence", type=float, default=0.0, metavar="P", help="from 0 (default) to 1")
    add("--format", choices=FORMATS, help="default: by the suffix of --out; tsv with --all")
    add("--out", type=Path, metavar="FILE", help="a new file to write (default: standard output)")
    add("--encoding", metavar="NAME", help="the encoding of standard input (default: UTF-8)")
    options = parser.parse_intermixed_args(arguments)
    if options.all and options.words:
        parser.error("give words or --all, not both")
    if options.top is None:
        options.top = 1 if options.all else 5
    if options.out:
        _check_out(options.out, options.format)
    if options.format is None:
        suffix = options.out.suffix[1:].lower() if options.out else ""
        plain = "tsv" if options.all or options.out else "table"
        options.format = suffix if suffix in FORMATS else plain
    return options


def _check_out(path: Path, named_format: str | None) -> None:
    from mlm_clwe.io.tables import TABLE_SUFFIXES, check_new_table

    if named_format:
        check_new_file(path)
    else:
        check_new_table(path, (*TABLE_SUFFIXES, ".json"))


def _read_words(options: argparse.Namespace) -> list[str]:
    lines = options.words
    if not lines and not sys.stdin.isatty():
        lines = decode_lines(sys.stdin.buffer, "standard input", options.encoding)
    words = [word for line in lines for word in line.split()]
    if not words:
        raise ClweError("no words to translate; name some, pipe them in, or pass --all")
    return words


def _warn(run: "Run", source: str, target: str, words: Sequence[str]) -> None:
    pair = run.pair(source, target)
    if pair["verdict"] != "aligned" or pair.get("accuracy", 100) < _MOSTLY_RIGHT:
        logger.warning("The verdict on this pair is {verdict!r}: {reason}. {advice}".format(**pair))
    # `Path.is_file` would raise for a very long word.
    if len(words) == 1 and words[0] not in run[source] and os.path.isfile(words[0]):  # noqa: PTH113
        logger.warning("%s was taken as a word; to translate a file, put < before its name", *words)
    if blank := [word for word in words if not run.vector(word, source).any()]:
        logger.warning("Nothing in %s is spelt like: %s", source, ", ".join(map(repr, blank[:20])))


def _render(entries: Sequence["Translation"], fields: Sequence[str], style: str) -> str:
    if style == "json":
        objects = (json.dumps(entry._asdict(), ensure_ascii=False) for entry in entries)
        return "[" + ",\n ".join(objects) + "]\n"

    from mlm_clwe.io.tables import format_csv, format_table

    if style == "table":
        rows = [
            (*e[:3], f"{e.confidence:.2f}", f"{e.cosine:.2f}", "unseen" * e.unseen) for e in entries
        ]
        return format_table([*fields[:-1], ""], rows)
    cells = [(*entry[:-1], int(entry.unseen)) for entry in entries]
    return format_csv(fields, cells, "\t" if style == "tsv" else ",")


def main(arguments: list[str]) -> None:
    options = _parse(arguments)

    from mlm_clwe.run.run import Translation, load

    run = load(options.run)
    source, target = run.direction(options.source, options.target)
    words = None if options.all else _read_words(options)
    entries = list(run.lexicon(source, target, words, options.top, options.min_confidence))
    _warn(run, source, target, words or [])
    text = _render(entries, Translation._fields, options.format)
    if options.out is None:
        sys.stdout.write(text)
        return
    with atomic_write(options.out) as file:
        # Without a BOM, Excel reads a CSV file in the machine's legacy encoding.
        file.write("\ufeff" * (options.format == "csv") + text)
    logger.info("Wrote %d translations to %s", len(entries), options.out)
