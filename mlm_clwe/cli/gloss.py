"""`mlm-clwe gloss`: each sentence with its words cut into morphs, and a meaning under each word."""

import logging
from pathlib import Path

from mlm_clwe.cli.main import verb_parser
from mlm_clwe.cli.space_arguments import add_direction
from mlm_clwe.cli.text_files import read_input, write_result
from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import check_new_file, format_suffix

logger = logging.getLogger(__name__)

_FORMAT_OF = {"": "text", ".txt": "text", ".json": "json", ".html": "html", ".htm": "html"}


def main(arguments: list[str]) -> None:
    parser = verb_parser("gloss")
    add = parser.add_argument
    add("run", metavar="RUN", help="the folder of a finished run")
    add("text", metavar="FILE", help="a sentence on each line; - for standard input")
    add_direction(parser)
    add("--format", choices=("text", "json", "html"), help="default: by the suffix of --out")
    add("--out", type=Path, metavar="FILE", help="a new file to write (default: standard output)")
    add("--encoding", metavar="NAME", help="of the text (default: UTF-8)")
    options = parser.parse_intermixed_args(arguments)
    if options.out:
        check_new_file(options.out)
    style = options.format or _FORMAT_OF.get(format_suffix(options.out or ""))
    if style is None:
        raise ClweError(f"{options.out}: name a .txt, .json or .html file, or give --format")
    lines = read_input(options.text, options.encoding)

    from mlm_clwe.gloss.glosses import gloss_text
    from mlm_clwe.gloss.output import LEGEND, format_glosses

    sentences = gloss_text(options.run, lines, options.source, options.target)
    write_result(format_glosses(sentences, style), options.out, f"the gloss of {len(lines)} lines")
    if style == "text":
        logger.info(LEGEND)
