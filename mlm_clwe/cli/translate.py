"""`mlm-clwe translate`: candidates for some words, a draft dictionary, or a text's translation.

Only the last imports torch.
"""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from mlm_clwe.cli.main import verb_parser
from mlm_clwe.cli.space_arguments import add_direction
from mlm_clwe.cli.translate_text import translate_file
from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import decode_lines

if TYPE_CHECKING:
    from mlm_clwe.run.run import Run

FORMATS = ("table", "tsv", "csv", "json", "lift", "sfm")
_OF_WORDS = ("words", "all", "entries", "examples", "top", "min_confidence", "format")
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
    add("--text", metavar="FILE", help="translate each line of a file; - for standard input")
    add("--all", action="store_true", help="translate every word, the most frequent first")
    add("--entries", action="store_true", help="one entry for each headword, as in LIFT and SFM")
    add(
        "--examples",
        type=int,
        nargs="?",
        const=2,
        default=0,
        metavar="N",
        help="quote N sentences of your text in each entry (without N: 2)",
    )
    add("--top", type=int, metavar="N", help="candidates (default: 5; --all: 1; in an entry: 3)")
    add("--min-confidence", type=float, default=0.0, metavar="P", help="from 0 (default) to 1")
    add("--format", choices=FORMATS, help="default: by the suffix of --out; tsv with --all")
    add("--out", type=Path, metavar="FILE", help="a new file to write (default: standard output)")
    add("--encoding", metavar="NAME", help="of --text or standard input (default: UTF-8)")
    options = parser.parse_intermixed_args(arguments)
    if options.text is not None:
        if any(getattr(options, name) for name in _OF_WORDS):
            parser.error("--text takes no words, and only --from, --to, --out and --encoding")
        return options
    if options.all and options.words:
        parser.error("give words or --all, not both")
    if options.out:
        from mlm_clwe.dictionary.output import output_format

        options.format = output_format(options.out, options.format)
    options.format = options.format or ("tsv" if options.all else "table")
    options.entries = options.entries or options.examples or options.format in ("lift", "sfm")
    if options.entries and not options.all:
        parser.error("a dictionary's entries, and so LIFT, SFM and --examples, need --all")
    return options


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
        logger.warning(
            "%s was taken as a word; put < before a list of words, or --text before a text", *words
        )
    if blank := [word for word in words if not run.vector(word, source).any()]:
        logger.warning("Nothing in %s is spelt like: %s", source, ", ".join(map(repr, blank[:20])))


def _entries(run: "Run", options: argparse.Namespace) -> tuple[str, str]:
    """The output, and what it holds."""
    from mlm_clwe.dictionary.draft import MEANINGS, draft_dictionary
    from mlm_clwe.dictionary.output import format_draft

    top = MEANINGS if options.top is None else options.top
    direction = options.source, options.target
    draft = draft_dictionary(run, *direction, top, options.min_confidence, options.examples)
    return format_draft(draft, options.format), f"{len(draft.entries)} entries"


def _translations(
    run: "Run", options: argparse.Namespace, words: Sequence[str] | None
) -> tuple[str, str]:
    from mlm_clwe.dictionary.output import format_translations

    top = (1 if options.all else 5) if options.top is None else options.top
    found = list(run.lexicon(options.source, options.target, words, top, options.min_confidence))
    more = {}
    if options.all:
        from mlm_clwe.dictionary.draft import form_columns

        more = form_columns(run, options.source, found)
    return format_translations(found, options.format, more), f"{len(found)} translations"


def main(arguments: list[str]) -> None:
    options = _parse(arguments)
    if options.text is not None:
        translate_file(options)
        return

    from mlm_clwe.dictionary.output import write_output
    from mlm_clwe.run.run import load

    run = load(options.run)
    options.source, options.target = run.direction(options.source, options.target)
    words = None if options.all else _read_words(options)
    text, held = _entries(run, options) if options.entries else _translations(run, options, words)
    _warn(run, options.source, options.target, words or [])
    if options.out is None:
        sys.stdout.write(text)
        return
    write_output(options.out, text, options.format)
    logger.info("Wrote %s to %s", held, options.out)
