"""`mlm-clwe align`: put vectors into one space with a mapping method."""

from mlm_clwe.cli.arguments import (
    add_corpus_options,
    corpus_options,
    parse_dictionaries,
    parse_settings,
    parse_sources,
)
from mlm_clwe.cli.main import exit_if_failed, verb_parser
from mlm_clwe.corpus.settings import CorpusSettings
from mlm_clwe.mapping.settings import RECIPES


def main(arguments: list[str]) -> None:
    parser = verb_parser("align")
    parser.epilog = (
        f"Recipes: {', '.join(RECIPES)}. Their files, in mlm_clwe/mapping/recipes, say how each "
        "departs from its paper. RUN/recipe.yaml lists every option that a run used."
    )
    add = parser.add_argument
    add("sources", nargs="+", metavar="LANGUAGE=PATH", help="vector files; the first is the hub")
    add("--out", required=True, metavar="RUN", help="a new folder for the run")
    add("--recipe", default="vecmap", help="a name or a YAML file (default: vecmap)")
    add(
        "--dictionary",
        action="append",
        default=[],
        metavar="[LANGUAGE=]FILE",
        help="pairs from the first language to another; they replace the recipe's seed",
    )
    add(
        "--text",
        action="store_true",
        help="train vectors on the files, which are raw text unless they end in .vec, .bin or .npz",
    )
    add(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change the recipe, as in solver=rcsls or self_learning.words=4000",
    )
    add("--seed", type=int, default=0, metavar="N", help="the random seed (default: 0)")
    add("--device", default="auto", help="auto (the default), cpu or cuda")
    add_corpus_options(parser)
    given = parser.parse_intermixed_args(arguments)
    sources = parse_sources(given.sources)

    from mlm_clwe.pipeline.align import align

    run = align(
        sources,
        given.out,
        given.recipe,
        dictionary=parse_dictionaries(given.dictionary, list(sources)),
        text=given.text,
        settings=parse_settings(given.set),
        corpus=CorpusSettings(**corpus_options(given)),
        seed=given.seed,
        device=given.device,
    )
    print(f"The aligned vectors are in {run.folder / 'vectors'}")
    exit_if_failed(run)
