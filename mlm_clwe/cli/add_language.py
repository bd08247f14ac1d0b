"""`mlm-clwe add-language`: one more language in the space of a finished run."""

from mlm_clwe.cli.arguments import (
    add_corpus_options,
    add_parallel_option,
    corpus_options,
    parse_settings,
    parse_sources,
)
from mlm_clwe.cli.main import exit_if_failed, verb_parser
from mlm_clwe.corpus.settings import CorpusSettings


def main(arguments: list[str]) -> None:
    parser = verb_parser("add-language")
    add = parser.add_argument
    add("run", metavar="RUN", help="the folder of a finished run, which is left as it is")
    add(
        "source",
        nargs="?",
        metavar="LANGUAGE=PATH",
        help="text, or a vector file (.vec, .bin or .npz)",
    )
    add("--out", required=True, metavar="RUN", help="a new folder for the larger run")
    add("--dictionary", metavar="FILE", help="pairs from the run's first language to the new one")
    add_parallel_option(parser)
    add("--recipe", default="vecmap", help="how `align` maps a vector file (default: vecmap)")
    add(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change the run's settings for the new text, as in stages.lstm=false, or the recipe",
    )
    add("--device", default="auto", help="auto (the default), cpu or cuda")
    add_corpus_options(parser)
    given = parser.parse_intermixed_args(arguments)
    sources = parse_sources([given.source] if given.source else [])
    if not (parallel := parse_sources(given.parallel)) and not sources:
        parser.error("give LANGUAGE=PATH, or --parallel")

    from mlm_clwe.review.add_language import add_language
    from mlm_clwe.run.run import load

    hub = load(given.run).languages[0]
    language = next(iter(sources or [name for name in parallel if name != hub]), hub)
    run = add_language(
        given.run,
        language,
        sources.get(language),
        given.out,
        dictionary=given.dictionary,
        parallel=parallel,
        settings=parse_settings(given.set),
        corpus=CorpusSettings(**corpus_options(given)),
        recipe=given.recipe,
        device=given.device,
    )
    print(f"The run with {', '.join(run.languages)} is in {run.folder}")
    exit_if_failed(run)
