"""Accuracy and time of every mapping recipe on one pair of languages.

`halves` makes an easy pair from one corpus, `split` makes test and seed pairs that share no query,
and `table` runs the recipes. See docs/baselines.md.
"""

import argparse
import itertools
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from mlm_clwe.cli.arguments import parse_settings
from mlm_clwe.corpus.settings import CorpusSettings
from mlm_clwe.evaluation.translation import evaluate
from mlm_clwe.io.files import read_lines
from mlm_clwe.io.lexicon import read_lexicon
from mlm_clwe.io.tables import format_table
from mlm_clwe.io.vector_files import read_vectors
from mlm_clwe.mapping.recipe import load_recipe, name_of
from mlm_clwe.mapping.settings import RECIPES
from mlm_clwe.pipeline.align import align
from mlm_clwe.retrieval.settings import RULES, RetrievalSettings
from mlm_clwe.text.policy import TextPolicy

QUERIES, SEED_PAIRS, SEMI_SUPERVISED_PAIRS = 1000, 5000, 25


def write_pairs(path: Path, pairs: Iterable[tuple[str, str]]) -> None:
    path.write_text("".join(f"{source}\t{target}\n" for source, target in pairs), encoding="utf-8")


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
    write_pairs(options.out / "gold.tsv", [(word, rename(word)) for word in words])


def split(options: argparse.Namespace) -> None:
    """The gold list's first words are the queries; no seed pair has one of them."""
    left, right = (read_vectors(path, max_words=options.words) for path in options.vectors)
    gold = read_lexicon(options.gold).pairs
    queries = set(list(dict.fromkeys(source for source, _ in gold))[:QUERIES])
    seed = [
        (source, target)
        for source, target in read_lexicon(options.dictionary or options.gold).pairs
        if source not in queries and source in left and target in right
    ]
    options.out.mkdir(parents=True)
    write_pairs(options.out / "test.tsv", [pair for pair in gold if pair[0] in queries])
    write_pairs(options.out / "seed.tsv", seed[:SEED_PAIRS])
    write_pairs(options.out / "small-seed.tsv", seed[:SEMI_SUPERVISED_PAIRS])


def measure(name: str, seed: int, options: argparse.Namespace) -> list[str]:
    """One row of the table. The time is that of `align`, from reading to the written run."""
    settings = parse_settings(options.set)
    recipe = load_recipe(name, settings)
    sources = options.texts if recipe.vectors.model == "counts" else options.vectors
    pairs = options.pairs / ("small-seed.tsv" if recipe.self_learning else "seed.tsv")
    with tempfile.TemporaryDirectory() as folder:
        started = time.process_time()
        run = align(
            dict(zip("ab", sources, strict=True)),
            folder,
            name,
            dictionary=pairs if name_of(recipe.seed) == "dictionary" else None,
            settings=settings,
            corpus=CorpusSettings(max_vocab=options.words),
            seed=seed,
            device=options.device,
        )
        seconds = time.process_time() - started
        test = run["a"], run["b"], options.pairs / "test.tsv"
        scores = [
            evaluate(*test, retrieval=RetrievalSettings(rule), device=options.device)["p_at_1"]
            for rule in options.retrieval
        ]
        restarts = " ".join(f"{s:.3f}" for s in run.summary["mapping"]["b"]["restart_scores"])
        verdict = run.summary["verdict"]
    return [name, str(seed), *(f"{s:.1f}" for s in scores), f"{seconds:.1f}", verdict, restarts]


def table(options: argparse.Namespace) -> None:
    """Run and score each recipe; those that count are left out without --texts."""
    rows = []
    for name, seed in itertools.product(options.recipes, options.seeds):
        if options.texts or load_recipe(name).vectors.model != "counts":
            rows.append(measure(name, seed, options))
            print(*rows[-1], flush=True)
    accuracy = [f"P@1, {rule}" for rule in options.retrieval]
    columns = ["Recipe", "Seed", *accuracy, "CPU seconds", "Verdict", "Score of each restart"]
    print(format_table(columns, rows, "markdown"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    pair = argparse.ArgumentParser(add_help=False)
    pair.add_argument("vectors", nargs=2)
    pair.add_argument("--words", type=int, default=200_000, help="the largest vocabulary")

    def command(run: Callable, *parents: argparse.ArgumentParser) -> Callable:
        own = commands.add_parser(run.__name__, help=run.__doc__, parents=parents)
        own.set_defaults(run=run)
        return own.add_argument

    add = command(halves)
    add("text")
    add("--out", type=Path, required=True)
    add = command(split, pair)
    add("--gold", required=True, help="test pairs, most frequent source word first")
    add("--dictionary", help="where seed pairs come from (default: the rest of --gold)")
    add("--out", type=Path, required=True)
    add = command(table, pair)
    add("--pairs", type=Path, required=True, help="the folder that `split` made")
    add("--texts", nargs=2, help="the corpora, for the recipes that count")
    add("--recipes", nargs="+", default=list(RECIPES))
    add("--set", action="append", default=[], metavar="KEY=VALUE")
    add("--retrieval", nargs="+", choices=RULES, default=["csls"])
    add("--seeds", type=int, nargs="+", default=[0])
    add("--device", default="auto")
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
