"""`mlm-clwe mine`: the lines of two files that translate each other."""

import logging

from mlm_clwe.cli.main import verb_parser
from mlm_clwe.cli.space_arguments import add_direction, add_text_options, open_spaces

logger = logging.getLogger(__name__)


def main(arguments: list[str]) -> None:
    parser = verb_parser("mine")
    add = parser.add_argument
    add("vectors", nargs="+", metavar="RUN", help="a run folder, or two vector files")
    add("texts", nargs=2, metavar="TEXT", help="the source's file and the target's")
    add_direction(parser)
    add(
        "--min-margin",
        type=float,
        metavar="M",
        help="least lead of a pair (default: where 5%% of the pairs are expected to be false)",
    )
    add("--out", metavar="FILE", help="a new .tsv or .csv file (default: standard output)")
    add("--encoding", metavar="NAME", help="of the texts (default: UTF-8)")
    add("--vector-encoding", metavar="NAME", help="of vector files (default: UTF-8)")
    add("--device", default="auto", help="cpu, cuda or auto (default)")
    add_text_options(parser)
    options = parser.parse_intermixed_args(arguments)

    from mlm_clwe.io.tables import check_new_table, format_csv, write_csv

    if options.out:
        check_new_table(options.out)

    from mlm_clwe.sentences.mining import mine
    from mlm_clwe.sentences.texts import read_texts

    left, right = (read_texts(path, options.encoding, options.documents) for path in options.texts)
    spaces = open_spaces(options.vectors, options)
    pairs = mine(*spaces, left, right, options.min_margin, options.method, options.device)
    rows = [(p.margin, p.source_index + 1, p.target_index + 1, p.source, p.target) for p in pairs]
    header = ["margin", "source_number", "target_number", "source", "target"]
    if options.out:
        write_csv(options.out, header, rows)
    else:
        print(format_csv(header, rows, "\t"), end="")
    if pairs:
        logger.info("Found %d pairs, with a margin of %g or more", len(pairs), pairs[-1].margin)
    else:
        logger.info("No pair stands out from chance; --min-margin 0 lists the best guesses")
