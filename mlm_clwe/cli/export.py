"""`mlm-clwe export`: vector files from a run or a checkpoint."""

from pathlib import Path

from mlm_clwe.cli.main import exit_if_failed, verb_parser
from mlm_clwe.run.layout import SUMMARY


def main(arguments: list[str]) -> None:
    parser = verb_parser("export")
    add = parser.add_argument
    add("source", metavar="RUN_OR_CHECKPOINT", help="a run that `fit` trained is finished first")
    add("--out", metavar="DIR", help="a new folder for the files, one for each language")
    add("--format", choices=("text", "binary", "numpy"), default="text", help="default: text")
    add(
        "--min-count",
        type=int,
        metavar="N",
        help="add the rarer words seen at least N times, with vectors made from their subwords",
    )
    add("--no-refine", action="store_true", help="write the language model's own vectors")
    add("--device", default="auto", help="auto (the default), cpu, cuda or mps")
    given = parser.parse_args(arguments)
    summary = Path(given.source, SUMMARY)
    only_finishes = Path(given.source).is_dir() and not summary.exists()
    changes_files = given.format != "text" or given.min_count is not None or given.no_refine
    if not given.out and (changes_files or not only_finishes):
        parser.error("name a folder for the files with --out")

    from mlm_clwe.pipeline.export import export
    from mlm_clwe.run.run import load

    export(
        given.source,
        given.out or None,
        format=given.format,
        min_count=given.min_count,
        refine=not given.no_refine,
        device=given.device,
    )
    if only_finishes and summary.exists():
        exit_if_failed(load(given.source))
