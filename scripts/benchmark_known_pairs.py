"""What known pairs and a review add to P@1.

    python scripts/benchmark_known_pairs.py TASK fi en-fi.tsv --sentences 8000 --pairs 25 200 1000

TASK holds `<language>.txt.xz` and `en-<language>.gold.tsv`. The full dictionary supplies the known
pairs, none of them a gold query, and stands in for the reviewer. The `frequent` words are the
first 1,000 queries, and the `unasked` ones those that neither review asked about.
"""

import argparse
import random
import tempfile
from pathlib import Path

import numpy as np

from mlm_clwe.corpus.cache import load_corpora
from mlm_clwe.evaluation.ranking import rank
from mlm_clwe.evaluation.statistics import percent
from mlm_clwe.io.files import read_lines
from mlm_clwe.io.lexicon import Lexicon, read_lexicon
from mlm_clwe.io.tables import format_csv
from mlm_clwe.pipeline.train import train
from mlm_clwe.retrieval.settings import RetrievalSettings
from mlm_clwe.review.improve import apply_review
from mlm_clwe.review.questions import choose_questions
from mlm_clwe.review.sheet import RIGHT
from mlm_clwe.run.layout import TOKENS
from mlm_clwe.run.run import Run

QUERIES = 1000


def hits(run: Run, gold: Lexicon) -> dict[str, bool]:
    """By the vectors alone, since a look-up would repeat the user's answers."""
    source, target = (run[language] for language in run)
    answers = gold.match(source.words, target.words).answers()
    found = rank(source, target, answers, 1, RetrievalSettings(), "auto").hits(1)
    return {source.words[row]: bool(hit) for row, hit in zip(answers, found, strict=True)}


def report(name: str, before: dict[str, bool], after: dict[str, bool], words: list[str]) -> None:
    old, new = (np.array([each[word] for word in words]) for each in (before, after))
    print(
        f"{name}: P@1 {percent(old):.1f} to {percent(new):.1f} on {len(words)} queries "
        f"({(new > old).sum()} won, {(new < old).sum()} lost)",
        flush=True,
    )


def best_attested(run: Run, dictionary: Lexicon, gold: Lexicon) -> list[tuple[str, str]]:
    """One pair for each word that is no gold query, by the count of the pair's rarer word."""
    corpora, queries = load_corpora(run.folder / TOKENS), dict(gold.pairs)
    ours, theirs = (dict(zip(c.words, c.counts.tolist(), strict=True)) for c in corpora)
    pairs = [(a, b) for a, b in dictionary.pairs if a in ours and b in theirs]
    chosen: dict[str, str] = {}
    for word, other in sorted(pairs, key=lambda pair: -min(ours[pair[0]], theirs[pair[1]])):
        if word not in queries and word != other:
            chosen.setdefault(word, other)
    return list(chosen.items())


def reviewed(run: Run, words: list[str], dictionary: Lexicon, out: Path) -> Run:
    """Answer from the dictionary, and pass over the words that it lacks."""
    source, target = run.languages
    answers = dictionary.match(run[source].words, run[target].words).answers()
    rows = []
    for entry in run.lexicon(words=words):
        ids = sorted(answers.get(run[source].index[entry.source], ()))
        right = [run[target].words[row] for row in ids]
        if right:
            rows.append([*entry[:2], *(["y", ""] if entry.target in right else ["n", right[0]])])
    sheet = out.with_suffix(".csv")
    sheet.write_text(format_csv([source, target, RIGHT, f"correction ({target})"], rows), "utf-8")
    return apply_review(run, sheet, out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("task", type=Path)
    parser.add_argument("language")
    parser.add_argument("dictionary", type=Path)
    parser.add_argument("--sentences", type=int, help="use only so many of the second language")
    parser.add_argument("--pairs", type=int, nargs="*", default=[25, 200, 1000])
    parser.add_argument("--review", type=int, default=200, help="rows; 0 for no review")
    parser.add_argument("--lstm", action="store_true", help="train the language model too")
    options = parser.parse_args()
    language, dictionary = options.language, read_lexicon(options.dictionary)
    gold = read_lexicon(options.task / f"en-{language}.gold.tsv")
    settings = {"stages.lstm": options.lstm, "stages.cross_validation": False}

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        texts = {"en": options.task / "en.txt.xz", language: folder / "text.txt"}
        lines = list(read_lines(options.task / f"{language}.txt.xz"))[: options.sentences]
        texts[language].write_text("\n".join(lines), "utf-8")
        plain = train(texts, folder / "plain", settings=settings)
        # One set of queries and answers for all runs, although known pairs enlarge vocabularies.
        covered = Lexicon(
            [(a, b) for a, b in gold.pairs if a in plain["en"] and b in plain[language]]
        )
        before, frequent = hits(plain, covered), list(dict(gold.pairs))[:QUERIES]
        groups = {"frequent": [word for word in frequent if word in before], "all": list(before)}

        supply = best_attested(plain, dictionary, gold)
        for count in options.pairs:
            path = folder / f"known-{count}.tsv"
            path.write_text("".join(f"{a}\t{b}\n" for a, b in supply[:count]), "utf-8")
            run = train(texts, folder / path.stem, dictionaries={language: path}, settings=settings)
            after = hits(run, covered)
            for group, words in groups.items():
                report(f"{len(supply[:count])} pairs, {group} words", before, after, words)

        if rows := options.review:
            chosen = [best.source for best, *_ in choose_questions(plain, "en", language, rows)]
            drawn = random.Random(0).sample([w for w in plain["en"].words if w.isalpha()], rows)
            groups["unasked"] = [word for word in before if word not in chosen + drawn]
            for name, asked in (("chosen", chosen), ("random", drawn)):
                after = hits(reviewed(plain, asked, dictionary, folder / name), covered)
                for group, words in groups.items():
                    report(f"{rows} {name} rows, {group} words", before, after, words)


if __name__ == "__main__":
    main()
