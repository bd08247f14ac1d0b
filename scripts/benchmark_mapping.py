"""Accuracy and time of every mapping recipe on one pair of languages.

`halves` makes an easy pair from one corpus; `table` runs the recipes. See docs/mapping.md.
"""

import argparse
import tempfile
import time
from collections import Counter
from pathlib import Path

from mlm_clwe.baselines.align import align
from mlm_clwe.cli.arguments import parse_settings
from mlm_clwe.core.errors import ClweError
from mlm_clwe.core.files import read_lines
from mlm_clwe.core.lexicon import Lexicon, read_lexicon
from mlm_clwe.core.tables import format_table
from mlm_clwe.core.text import TextPolicy
from mlm_clwe.core.vector_files import read_vectors
from mlm_clwe.corpus.settings import CorpusSettings
from mlm_clwe.evaluation.translation import evaluate
from mlm_clwe.mapping.recipe import load_recipe, name_of
from mlm_clwe.mapping.settings import RECIPES

QUERIES, SEED_PAIRS, SEMI_SUPERVISED_PAIRS = 1000, 5000, 25


def rename(word: str) -> str:
    """Numbers and punctuation keep their form, as they do between real languages."""
    return word + "ǂ" if any(map(str.isalpha, word)) else word


def halves(options: argparse.Namespace) -> None:
    """Odd lines as they are, even lines with their words renamed, and the true pairs."""
    policy, counts = TextPolicy(), Counter[str]()
    options.out.mkdir(parents=True)
    with (
        (options.out / "a.txt").open("w", encoding="utf-8") as first,
        (options.out / "b.txt").open("w", encoding="utf-8") as second,
    ):
        for number, words in enumerate(map(policy.tokenise, read_lines(options.text))):
            if number % 2:
                print(*map(rename, words), file=second)
            else:
                print(*words, file=first)
                counts.update(words)
    words = [word for word, _ in counts.most_common() if word.isalpha()][: QUERIES + SEED_PAIRS]
    pairs = "".join(f"{word}\t{rename(word)}\n" for word in words)
    (options.out / "gold.tsv").write_text(pairs, encoding="utf-8")


def table(options: argparse.Namespace) -> None:
    """The queries are the gold list's first words; no seed pair has one of them."""
    vectors = {
        language: read_vectors(path, language, options.words)
        for language, path in zip("ab", options.vectors, strict=True)
    }
    gold = read_lexicon(options.gold).pairs
    queries = set(list(dict.fromkeys(source for source, _ in gold))[:QUERIES])
    test = Lexicon([pair for pair in gold if pair[0] in queries])
    training = [
        (source, target)
        for source, target in read_lexicon(options.dictionary or options.gold).pairs
        if source not in queries and source in vectors["a"] and target in vectors["b"]
    ]
    rows = []
    for name in options.recipes:
        settings = parse_settings(options.set)
        recipe = load_recipe(name, settings)
        from_counts = recipe.vectors.model == "counts"
        if from_counts and not options.texts:
            continue
        pairs = training[: SEMI_SUPERVISED_PAIRS if recipe.self_learning else SEED_PAIRS]
        dictionary = Lexicon(pairs) if name_of(recipe.seed) == "dictionary" else None
        with tempfile.TemporaryDirectory() as folder:
            wall, cpu = time.perf_counter(), time.process_time()
            try:
                run = align(
                    dict(zip("ab", options.texts, strict=True)) if from_counts else vectors,
                    options.keep / name if options.keep else folder,
                    name,
                    dictionary=dictionary,
                    settings=settings,
                    corpus=CorpusSettings(max_vocab=options.words),
                    seed=options.seed,
                )
            except ClweError as error:
                rows.append([name, "", str(error), "", ""])
                continue
            seconds = [f"{time.process_time() - cpu:.1f}", f"{time.perf_counter() - wall:.1f}"]
            p_at_1 = evaluate(run["a"], run["b"], test)["p_at_1"]
        rows.append([name, str(len(dictionary or ())), f"{p_at_1:.1f}", *seconds])
        print(*rows[-1], flush=True)
    print(format_table(["Recipe", "Pairs given", "P@1", "CPU s", "Wall s"], rows, "markdown"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("halves", help=halves.__doc__)
    command.set_defaults(run=halves)
    command.add_argument("text")
    command.add_argument("out", type=Path)
    command = commands.add_parser("table", help=table.__doc__)
    command.set_defaults(run=table)
    add = command.add_argument
    add("vectors", nargs=2)
    add("--gold", required=True, help="test pairs, most frequent source word first")
    add("--dictionary", help="where seed pairs come from (default: the rest of --gold)")
    add("--texts", nargs=2, help="the corpora, for the recipes that count")
    add("--recipes", nargs="+", default=list(RECIPES))
    add("--set", action="append", default=[], metavar="KEY=VALUE")
    add("--words", type=int, default=200_000, help="the largest vocabulary")
    add("--seed", type=int, default=0)
    add("--keep", type=Path, help="a folder in which to leave the runs")
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
