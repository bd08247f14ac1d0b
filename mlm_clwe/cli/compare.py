"""`mlm-clwe compare`: several methods, tasks and seeds in one table."""

from mlm_clwe.cli.main import verb_parser
from mlm_clwe.io.tables import TABLE_FORMATS


def main(arguments: list[str]) -> None:
    parser = verb_parser("compare")
    add = parser.add_argument
    add("study", metavar="STUDY.yaml", help="tasks, methods and seeds; see docs/evaluation.md")
    add("--out", required=True, metavar="FOLDER", help="a new folder, or this study's to go on")
    add("--format", choices=TABLE_FORMATS, default="terminal", help="of the table that is printed")
    add("--overview", action="store_true", help="print methods down and directions across")
    add("--device", default="auto", help="cpu, cuda or auto (default)")
    options = parser.parse_args(arguments)

    from mlm_clwe.comparison.compare import compare
    from mlm_clwe.comparison.table import format_details, format_overview

    rows = compare(options.study, options.out, options.device)
    print((format_overview if options.overview else format_details)(rows, options.format), end="")
