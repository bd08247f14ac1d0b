"""`mlm-clwe review`: write doubtful pairs to a spreadsheet, and learn from the answers."""

from mlm_clwe.cli.main import exit_if_failed, verb_parser
from mlm_clwe.cli.space_arguments import add_direction


def main(arguments: list[str]) -> None:
    parser = verb_parser("review")
    parser.epilog = (
        "First `review RUN --out sheet.csv`. Mark rows y or n, or write a correction; "
        "an empty row, ? and - are no answer. One of the two languages must be the run's first. "
        "Then `review RUN --answers sheet.csv --out BETTER_RUN`."
    )
    add = parser.add_argument
    add("run", metavar="RUN", help="the folder of a finished run, which is left as it is")
    add("--out", required=True, metavar="PATH", help="a new sheet; with --answers, a new run")
    add("--answers", metavar="SHEET", help="a sheet that has been filled in")
    add_direction(parser)
    add("--rows", type=int, default=100, metavar="N", help="pairs to ask about (default: 100)")
    add("--encoding", metavar="NAME", help="the encoding of the answers (default: UTF-8)")
    add("--device", default="auto", help="auto (the default), cpu or cuda")
    given = parser.parse_args(arguments)

    if given.answers:
        from mlm_clwe.review.improve import apply_review

        run = apply_review(
            given.run, given.answers, given.out, encoding=given.encoding, device=given.device
        )
        print(f"The improved run is in {run.folder}")
        exit_if_failed(run)
    else:
        from mlm_clwe.review.sheet import write_review_sheet

        write_review_sheet(given.run, given.out, given.source, given.target, given.rows)
