"""`mlm-clwe embed`: a NumPy matrix with a row for each sentence or document."""

import logging

from mlm_clwe.cli.main import verb_parser
from mlm_clwe.cli.space_arguments import add_text_options
from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import check_new_file, format_suffix

logger = logging.getLogger(__name__)


def main(arguments: list[str]) -> None:
    parser = verb_parser("embed")
    parser.epilog = (
        "Each row has length 1, or 0 if no word of its text is known, and does not depend on the "
        "other texts. With a vector file, unseen words are skipped, and Chinese or Japanese text "
        "must be segmented already."
    )
    add = parser.add_argument
    add("vectors", metavar="RUN", help="the folder of a finished run, or one vector file")
    add("text", metavar="TEXT", help="a file with one text on each line")
    add("--language", help="the language of the text; needed with a run")
    add("--out", required=True, metavar="FILE.npy", help="a new file to write")
    add("--encoding", metavar="NAME", help="of the text (default: UTF-8)")
    add_text_options(parser)
    options = parser.parse_intermixed_args(arguments)
    check_new_file(options.out)
    if format_suffix(options.out) != ".npy":
        raise ClweError(f"{options.out}: the result is a NumPy matrix, so name a .npy file")

    from mlm_clwe.io.arrays import write_array
    from mlm_clwe.sentences.embedding import embed
    from mlm_clwe.sentences.texts import read_texts

    texts = read_texts(options.text, options.encoding, options.documents)
    matrix = embed(options.vectors, texts, options.language, options.method)
    write_array(options.out, matrix)
    logger.info("Wrote %d vectors of %d dimensions to %s", *matrix.shape, options.out)
