"""Dispatch to a verb's module, importing nothing heavy on the way."""

import argparse
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from mlm_clwe.errors import ClweError

if TYPE_CHECKING:
    from mlm_clwe.run.run import Run

FAILED_RUN = 3  # the exit status; 1 is an error, and 2 a wrong use of the command

# Each verb is a module of this package with `main(arguments: list[str]) -> None`.
VERBS = {
    "demo": "Run the whole job on a small synthetic corpus pair",
    "train": "Learn aligned word vectors from raw text",
    "translate": "Translate words or sentences with a run",
    "gloss": "Show the morphs and the meaning of each word of a text",
    "report": "Write an HTML report of a run",
    "review": "Check uncertain pairs in a spreadsheet and improve the run",
    "add-language": "Add a language to a finished run",
    "prepare": "Tokenise corpora and induce anchors, for `fit`",
    "fit": "Train the language model through Lightning CLI",
    "export": "Write the vectors of a run or a checkpoint",
    "align": "Align vectors with a mapping method",
    "align-words": "Link the words of two texts whose lines match",
    "apply": "Apply a saved alignment to more vectors",
    "evaluate": "Score aligned vectors",
    "compare": "Tabulate several methods on the same queries",
    "embed": "Write sentence or document vectors",
    "mine": "Find parallel sentences in two files",
}


def verb_parser(verb: str) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(prog=f"mlm-clwe {verb}", description=VERBS[verb])


def exit_if_failed(run: "Run") -> None:
    """The last step of a verb that writes a run, so that a script does not build on a bad one."""
    if run.verdict == "failed":
        print(f"mlm-clwe: the run has failed; its files are kept in {run.folder}", file=sys.stderr)
        raise SystemExit(FAILED_RUN)


def _choose_verb(arguments: list[str]) -> str:
    parser = argparse.ArgumentParser(
        prog="mlm-clwe",
        description="Cross-lingual word embeddings from monolingual text alone.",
        epilog="Run `mlm-clwe VERB --help` for a verb's options, and --version for the version.",
    )
    if "--version" in arguments[:1]:
        from importlib.metadata import version  # slow to import

        parser.add_argument("--version", action="version", version=version("mlm-clwe"))
    verbs = parser.add_subparsers(dest="verb", metavar="VERB", required=True)
    for verb, summary in VERBS.items():
        verbs.add_parser(verb, help=summary)
    return parser.parse_args(arguments[:1] or ["--help"]).verb


def _log_to_stderr() -> None:
    logger = logging.getLogger("mlm_clwe")
    logger.handlers = [logging.StreamHandler()]
    logger.setLevel(logging.INFO)


def _describe(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory; use less text or fewer words, or a larger machine"
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)


def main(argv: Sequence[str] | None = None) -> None:
    arguments = list(sys.argv[1:] if argv is None else argv)
    verb = _choose_verb(arguments)
    _log_to_stderr()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected on Windows, it would take a legacy encoding that lacks most words.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        import_module(f"mlm_clwe.cli.{verb.replace('-', '_')}").main(arguments[1:])
    except BrokenPipeError:
        # A reader such as `head` has left; Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise SystemExit(1) from None
    except (ClweError, OSError, MemoryError) as error:
        print(f"mlm-clwe: error: {_describe(error)}", file=sys.stderr)
        raise SystemExit(1) from None
    except KeyboardInterrupt:
        raise SystemExit(130) from None
