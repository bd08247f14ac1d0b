"""The arguments that name two languages' vectors: two files, or one run."""

import argparse
from typing import TYPE_CHECKING

from mlm_clwe.errors import ClweError

if TYPE_CHECKING:
    from mlm_clwe.evaluation.spaces import Space


def add_direction(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--from", dest="source", metavar="LANGUAGE", help="default: the first")
    parser.add_argument("--to", dest="target", metavar="LANGUAGE", help="default: the second")


def add_text_options(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--documents", action="store_true", help="a text ends at a blank line, not at each line"
    )
    parser.add_argument(
        "--method",
        choices=("words", "lstm"),
        default="words",
        help="pool word vectors (default), or the shared LSTM's states",
    )


def open_spaces(
    paths: list[str], options: argparse.Namespace, max_words: int | None = None
) -> "tuple[Space, Space]":
    from mlm_clwe.evaluation.spaces import open_pair

    if len(paths) not in (1, 2):
        raise ClweError("expected two vector files, or one run folder")
    target = paths[1] if len(paths) == 2 else None
    languages = options.source, options.target
    try:
        return open_pair(paths[0], target, languages, max_words, options.vector_encoding)
    except ClweError as error:
        # Here `--encoding` is for the word lists and texts, which seldom share the vectors'.
        raise ClweError(str(error).replace("--encoding", "--vector-encoding")) from None
