"""`mlm-clwe align-words`: word alignments of two matching texts, as `0-0 1-2`."""

from mlm_clwe.cli.arguments import add_corpus_options, corpus_options, parse_settings, parse_sources
from mlm_clwe.cli.main import verb_parser
from mlm_clwe.config import build_config


def main(arguments: list[str]) -> None:
    parser = verb_parser("align-words")
    add = parser.add_argument
    add("texts", nargs=2, metavar="LANGUAGE=TEXT", help="files whose lines match, or USFM or USX")
    add("--out", metavar="FILE", help="a new file (default: standard output)")
    add(
        "--tokenised",
        metavar="FILE",
        help="count words and signs as `train` cuts them, not the strings between spaces, and "
        "write those to a new file as `source ||| target`",
    )
    add(
        "--set",
        action="append",
        default=[],
        metavar="SECTION.KEY=VALUE",
        help="a setting of the sections parallel and corpus, such as parallel.hmm_rounds=6",
    )
    add_corpus_options(parser)
    given = parser.parse_intermixed_args(arguments)
    options = {f"corpus.{name}": value for name, value in corpus_options(given).items()}
    config = build_config(options | parse_settings(given.set))

    from mlm_clwe.pipeline.align_words import align_words, format_links

    links = align_words(
        parse_sources(given.texts),
        given.out,
        tokenised=given.tokenised,
        corpus=config.corpus,
        settings=config.parallel,
    )
    if not given.out:
        print(format_links(links), end="")
