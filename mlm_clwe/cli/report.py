"""`mlm-clwe report`: one HTML page about a run."""

import argparse
import logging

from mlm_clwe.cli.main import verb_parser
from mlm_clwe.cli.space_arguments import add_direction

logger = logging.getLogger(__name__)


def main(arguments: list[str]) -> None:
    parser = verb_parser("report")
    parser.epilog = (
        "The page translates --from into --to, and every other language into --from. Its address "
        "holds the view, as in report.html#search=dog. The key / goes to the search."
    )
    add = parser.add_argument
    add("run", metavar="RUN", help="the folder of a finished run")
    add_direction(parser)
    add("--out", metavar="FILE.html", help="default: RUN/report.html")
    add("--overwrite", action="store_true", help="replace the file if it exists")
    add("--dictionary", metavar="FILE", help="gold pairs, for the accuracy plots")
    add("--encoding", metavar="NAME", help="of the dictionary (default: UTF-8)")
    add(
        "--examples",
        action=argparse.BooleanOptionalAction,
        default=False,
        help="quote the corpora's sentences in the page",
    )
    for flag, count, place in (("--words", 20_000, "lexicon"), ("--map-words", 500, "map")):
        about = f"of each language in the {place} (default: {count})"
        add(flag, type=int, default=count, metavar="N", help=about)
    options = parser.parse_args(arguments)

    from mlm_clwe.evaluation.spaces import open_lexicon, open_pair
    from mlm_clwe.run.run import Run

    run = Run(options.run)
    source, target = run.direction(options.source, options.target)
    pair = open_pair(run, languages=(source, target))
    gold = options.dictionary and open_lexicon(options.dictionary, pair, options.encoding)

    from mlm_clwe.report.page import write_report

    path = write_report(
        run,
        options.out,
        source=source,
        target=target,
        dictionary=gold,
        examples=options.examples,
        words=options.words,
        map_words=options.map_words,
        overwrite=options.overwrite,
    )
    logger.info("Wrote %s", path)
