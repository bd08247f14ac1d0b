"""`mlm-clwe evaluate`: score aligned vectors, with a dictionary or by other measures."""

import argparse
import json
import logging
from functools import cache
from typing import Any

from mlm_clwe.cli.main import verb_parser
from mlm_clwe.cli.space_arguments import add_direction, add_text_options, open_spaces
from mlm_clwe.errors import ClweError
from mlm_clwe.retrieval.settings import RULES, RetrievalSettings

logger = logging.getLogger(__name__)


def _parser() -> argparse.ArgumentParser:
    parser = verb_parser("evaluate")
    add = parser.add_argument
    add("vectors", nargs="*", metavar="VECTORS", help="two vector files, or one run folder")
    add_direction(parser)
    add("--json", action="store_true", help="print one JSON object, not a table")
    add("--max-words", type=int, metavar="N", help="use only each language's first N words")
    add("--encoding", metavar="NAME", help="of word lists and texts (default: UTF-8)")
    add("--vector-encoding", metavar="NAME", help="of vector files (default: UTF-8)")
    add("--device", default="auto", help="cpu, cuda or auto (default)")

    add = parser.add_argument_group("word translation").add_argument
    add("--dictionary", metavar="FILE", help="gold pairs: source word, target word")
    add("--retrieval", choices=RULES, default="csls", help="default: csls")
    add("--neighbours", type=int, default=10, metavar="K", help="for CSLS (default: 10)")
    add("--spelling", type=float, default=0.0, metavar="WEIGHT", help="bonus for similar spelling")
    add("--approximate", action="store_true", help="quicker; only P@1 stays exact")
    add(
        "--depth",
        type=int,
        metavar="N",
        help="how far down MRR and MAP look (default: 100; 10 above 50,000 candidates)",
    )
    add("--closed-list", action="store_true", help="only the dictionary's words are candidates")
    add(
        "--seed-dictionary",
        metavar="FILE",
        help="the training pairs, to count their overlap; a run supplies its own",
    )
    add("--induced", metavar="FILE", help="a lexicon to score against --dictionary by F1")

    group = parser.add_argument_group("other measures")
    add = group.add_argument
    add("--geometry", action="store_true", help="hubness and isomorphism; needs no dictionary")
    add(
        "--similarity",
        metavar="FILE",
        help="rows of source word, target word, rating; for one language, name its vectors twice",
    )
    add("--parallel", nargs=2, metavar=("SOURCE", "TARGET"), help="aligned texts to retrieve")
    add("--classify", nargs=2, metavar=("TRAIN", "TEST"), help="lines of label, tab, text")
    add_text_options(group)
    return parser


def main(arguments: list[str]) -> None:
    parser = _parser()
    options = parser.parse_intermixed_args(arguments)
    others = options.geometry or options.similarity or options.parallel or options.classify
    if not options.dictionary and not others:
        raise ClweError("name a measure: --dictionary FILE or, if you have none, --geometry")
    if not options.dictionary and (
        options.induced or options.seed_dictionary or options.closed_list
    ):
        raise ClweError("--induced, --seed-dictionary and --closed-list need --dictionary")

    scores = _score_vectors(options) if options.vectors or others or not options.induced else {}
    if options.induced:
        from mlm_clwe.evaluation.translation import evaluate_lexicon
        from mlm_clwe.io.lexicon import read_lexicon

        languages = [scores.get(side) or vars(options)[side] or "" for side in ("source", "target")]
        induced, gold = (
            read_lexicon(path, options.encoding, languages)
            for path in (options.induced, options.dictionary)
        )
        scores["induced"] = evaluate_lexicon(induced, gold, languages)
    if options.json:
        print(json.dumps(scores, ensure_ascii=False, allow_nan=False))
    else:
        from mlm_clwe.evaluation.table import format_scores

        print(format_scores(scores), end="")


def _score_vectors(options: argparse.Namespace) -> dict[str, Any]:
    from mlm_clwe.evaluation.spaces import pair_languages, sides_of
    from mlm_clwe.io.lexicon import read_lexicon
    from mlm_clwe.sentences.texts import read_labelled, read_texts

    # The small files come first, since large vector files take a while.
    encoding = options.encoding
    languages = pair_languages(options.vectors, (options.source, options.target))
    spaces = cache(lambda: open_spaces(options.vectors, options, options.max_words))
    gold, seed = (
        read_lexicon(path, encoding, languages, lambda: sides_of(spaces())) if path else None
        for path in (options.dictionary, options.seed_dictionary)
    )
    parallel = [read_texts(path, encoding, options.documents) for path in options.parallel or ()]
    labelled = [read_labelled(path, encoding) for path in options.classify or ()]
    retrieval = RetrievalSettings(
        options.retrieval,
        options.neighbours,
        spelling=options.spelling,
        approximate=options.approximate,
    )
    pair = spaces()

    scores: dict[str, Any] = {"source": pair[0].language, "target": pair[1].language}
    if options.max_words in (len(space.embeddings) for space in pair):
        scores["max_words"] = options.max_words
        logger.info("--max-words %d is a cut-off: later words count as missing", options.max_words)
    if gold is not None:
        from mlm_clwe.evaluation.translation import evaluate

        scores |= evaluate(
            *pair,
            gold,
            retrieval=retrieval,
            seed_dictionary=seed,
            closed_list=options.closed_list,
            depth=options.depth,
            device=options.device,
        )
    if options.similarity:
        from mlm_clwe.evaluation.similarity import word_similarity

        scores["similarity"] = word_similarity(*pair, options.similarity, encoding)
    if options.geometry:
        from mlm_clwe.evaluation.geometry import geometry

        scores["geometry"] = geometry(*pair)
    if parallel or labelled:
        from mlm_clwe.sentences.transfer import classification_transfer, text_retrieval

        method = options.method
        if parallel:
            texts = parallel[0], parallel[1]
            scores["parallel"] = text_retrieval(*pair, *texts, method, options.device)
        if labelled:
            train, test = labelled
            scores["classification"] = classification_transfer(*pair, train, test, method)
    return scores
