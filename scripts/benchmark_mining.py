"""How many hidden translations `mine` finds, and how many of its pairs are true.

    python scripts/benchmark_mining.py RUN en=parallel/en.txt fr=parallel/fr.txt

The two files translate each other line by line. Each draw keeps some lines on both sides, and
deals the rest to one side or the other.
"""

import argparse
import random

import mlm_clwe as clwe
from mlm_clwe.cli.arguments import parse_sources
from mlm_clwe.sentences.texts import read_texts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    parser.add_argument("texts", nargs=2, metavar="LANGUAGE=FILE")
    parser.add_argument("--true", type=int, nargs="+", default=[100, 0], help="pairs to hide")
    parser.add_argument("--draws", type=int, default=10)
    options = parser.parse_args()
    files = parse_sources(options.texts)
    spaces = clwe.open_pair(options.run, languages=list(files))
    lines = list(zip(*map(read_texts, files.values()), strict=True))
    for true in options.true:
        results = []
        for draw in range(options.draws):
            random.Random(draw).shuffle(lines)
            source = [first for first, _ in lines[:true] + lines[true::2]]
            target = [second for _, second in lines[:true] + lines[true + 1 :: 2]]
            pairs = clwe.mine(*spaces, source, target)
            results.append(
                (sum(p.source_index == p.target_index < true for p in pairs), len(pairs))
            )
        right, found = (sum(counts) / options.draws for counts in zip(*results, strict=True))
        each = " ".join(f"{a}/{b}" for a, b in results)
        print(f"{true} of {len(source)} lines: {right:.1f} true of {found:.1f} found ({each})")


if __name__ == "__main__":
    main()
