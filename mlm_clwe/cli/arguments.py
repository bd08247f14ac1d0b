"""Arguments that several verbs share: `LANGUAGE=PATH` pairs and the corpus options."""

import argparse
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mlm_clwe.corpus.settings import CorpusSettings
from mlm_clwe.errors import ClweError
from mlm_clwe.io.yaml import parse_yaml
from mlm_clwe.text.languages import DEFAULT, language_codes

_CORPUS_OPTIONS = {
    "min_count": (
        "N",
        "keep the words seen N times or more (default: 5; 2 in parallel lines alone)",
    ),
    "max_vocab": ("N", "keep at most the N most frequent words"),
    "tokeniser": ("NAME", "words, whitespace (for tokenised text), sentencepiece, or auto"),
    "letters": ("CHARACTERS", "more characters that count as letters, such as an apostrophe"),
    "encoding": ("NAME", "the encoding of the text files"),
    "text_column": ("NAME", "the column of text in JSON Lines, Parquet and datasets"),
    "keep_lines": ("WHICH", "clean (prose, without repeats or the other languages) or all"),
}


def parse_sources(pairs: Sequence[str]) -> dict[str, str]:
    """Turn `["en=a.txt", "de=b.txt"]` into a dictionary, refusing a repeated language."""
    parts = [pair.partition("=") for pair in pairs]
    for pair, (language, _, path) in zip(pairs, parts, strict=True):
        if not language or not path:
            raise ClweError(f"expected LANGUAGE=PATH, such as en=english.txt, but found {pair!r}")
    languages = language_codes(language for language, _, _ in parts)
    # Most shells leave a `~` after `=` as it is.
    paths = (os.path.expanduser(path) for _, _, path in parts)  # noqa: PTH111 - never raises
    return dict(zip(languages, paths, strict=True))


def parse_dictionaries(entries: Sequence[str], languages: Sequence[str]) -> dict[str, str]:
    """`[LANGUAGE=]FILE` entries; a bare file pairs the first language with the second."""
    second = "".join(languages[1:2]) or "second"
    return parse_sources(
        [e if "=" in e and not Path(e).is_file() else f"{second}={e}" for e in entries]
    )


def parse_settings(assignments: Sequence[str]) -> dict[str, Any]:
    """The `KEY=VALUE` entries of `--set`, with each value read as YAML."""
    settings = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise ClweError(f"--set needs SECTION.KEY=VALUE, but found {assignment!r}")
        settings[name] = parse_yaml(value, f"--set {name}")
    return settings


def add_parallel_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--parallel",
        nargs="+",
        action="extend",
        default=[],
        metavar="LANGUAGE=TEXT",
        help="texts that translate each other: files whose lines match, or USFM or USX",
    )


def add_corpus_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "reading the text", "Give VALUE for all languages, or LANGUAGE=VALUE; repeat as needed."
    )
    for name, (metavar, summary) in _CORPUS_OPTIONS.items():
        default = getattr(CorpusSettings, name)
        group.add_argument(
            _flag(name),
            action="append",
            metavar=metavar,
            help=f"{summary} (default: {default})" if default else summary,
        )
    group.add_argument(
        "--dictionary-encoding", metavar="NAME", help="of all the dictionaries (default: utf-8)"
    )
    group.add_argument(
        "--workers",
        type=int,
        metavar="N",
        help="processes that tokenise (default: one a core, up to 8)",
    )


def corpus_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """The fields of `CorpusSettings` that the user gave."""
    single = {name: getattr(arguments, name) for name in ("dictionary_encoding", "workers")}
    options: dict[str, Any] = {name: value for name, value in single.items() if value is not None}
    for name in _CORPUS_OPTIONS:
        if given := getattr(arguments, name):
            values = dict(_language_and_value(name, text) for text in given)
            options[name] = values[DEFAULT] if values.keys() == {DEFAULT} else values
    return options


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _language_and_value(name: str, text: str) -> tuple[str, str | int]:
    # `--letters "-="` names two letters, not a language.
    match = re.fullmatch(r"([A-Za-z][\w-]*)=(.*)", text)
    language, value = match.groups() if match else (DEFAULT, text)
    try:
        return language, int(value) if _CORPUS_OPTIONS[name][0] == "N" else value
    except ValueError:
        raise ClweError(f"{_flag(name)} needs N or LANGUAGE=N, but found {text!r}") from None
