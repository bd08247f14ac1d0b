"""The options that `train` and `prepare` share, and the settings that they stand for."""

import argparse
from typing import Any

from mlm_clwe.cli.arguments import (
    add_corpus_options,
    add_parallel_option,
    corpus_options,
    parse_dictionaries,
    parse_settings,
    parse_sources,
)
from mlm_clwe.config import PRESETS, Config, gather_values

RESUME_HELP = "go on with the run in the folder, if there is one, from where it stopped"


def add_run_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("corpora", nargs="*", metavar="LANGUAGE=TEXT", help="a file, folder, glob or hf:DATASET")
    add("--out", metavar="RUN", help="a new folder for the run")
    add("--preset", choices=PRESETS, help="a named set of settings")
    add("--seed", type=int, metavar="N", help="fixes every random draw (default: 0)")
    add(
        "--dictionary",
        action="append",
        default=[],
        metavar="[LANGUAGE=]FILE",
        help="known pairs of a word of the first language and one of the second, or of LANGUAGE",
    )
    add_parallel_option(parser)
    add("--no-lstm", action="store_true", help="skip the language model, and use the counts alone")
    add("--no-refine", action="store_true", help="keep the language model's own vectors")
    add("--device", help="auto (the default), cpu, cuda or mps")
    add("--resume", action="store_true", help=RESUME_HELP)
    add("--config", action="append", default=[], metavar="FILE", help="settings in YAML")
    add(
        "--set",
        action="append",
        default=[],
        metavar="SECTION.KEY=VALUE",
        help="any setting that `mlm-clwe fit --help` lists, such as training.epochs=3",
    )
    add_corpus_options(parser)


def read_run_options(arguments: argparse.Namespace, more: dict[str, Any]) -> Config:
    """The run's `Config`. Entries of `more` that are None are left to the other sources."""
    from mlm_clwe.run.stored_config import run_config, with_paths

    given = {
        "out": arguments.out,
        "seed": arguments.seed,
        "data.corpora": parse_sources(arguments.corpora) or None,
        "data.parallel": parse_sources(arguments.parallel) or None,
        "stages.lstm": False if arguments.no_lstm else None,
        "stages.refine": False if arguments.no_refine else None,
        "trainer.accelerator": arguments.device,
        **{f"corpus.{name}": value for name, value in corpus_options(arguments).items()},
        **more,
    }
    overrides = {name: value for name, value in given.items() if value is not None}
    overrides |= parse_settings(arguments.set)
    values = gather_values(overrides, arguments.preset, with_paths(arguments.config))
    if arguments.dictionary:
        languages = run_config(values, arguments.resume).languages
        values["data.dictionaries"] = parse_dictionaries(arguments.dictionary, languages)
    return run_config(values, arguments.resume)
