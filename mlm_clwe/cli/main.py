"""Dispatch to a verb's module, importing nothing heavy on the way."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from mlm_clwe.core.errors import ClweError

# Each verb is a module of this package with `main(arguments: list[str]) -> None`.
VERBS: dict[str, str] = {}


def verb_parser(verb: str) -> argparse.ArgumentParser:
    return argparse.ArgumentParser(prog=f"mlm-clwe {verb}", description=VERBS[verb])


def _choose_verb(arguments: list[str]) -> str:
    parser = argparse.ArgumentParser(
        prog="mlm-clwe",
        description="Cross-lingual word embeddings from monolingual text alone.",
        epilog="Run `mlm-clwe VERB --help` for a verb's options.",
    )
    verbs = parser.add_subparsers(dest="verb", metavar="VERB", required=True)
    for verb, summary in VERBS.items():
        verbs.add_parser(verb, help=summary)
    return parser.parse_args(arguments[:1]).verb


def _log_to_stderr() -> None:
    logger = logging.getLogger("mlm_clwe")
    logger.handlers = [logging.StreamHandler()]
    logger.setLevel(logging.INFO)


def main(argv: Sequence[str] | None = None) -> None:
    arguments = list(sys.argv[1:] if argv is None else argv)
    verb = _choose_verb(arguments)
    _log_to_stderr()
    try:
        import_module(f"mlm_clwe.cli.{verb.replace('-', '_')}").main(arguments[1:])
    except BrokenPipeError:
        # A reader such as `head` has left; Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise SystemExit(1) from None
    except (ClweError, OSError) as error:
        print(f"mlm-clwe: error: {error}", file=sys.stderr)
        raise SystemExit(1) from None
    except KeyboardInterrupt:
        raise SystemExit(130) from None
