"""Score the grouping of forms under headwords against the lemmas of treebanks.

python scripts/benchmark_headwords.py --case RUN fi fi_*.conllu --case OTHER_RUN tr tr_*.conllu

A form has the lemma that the treebanks give it most often; one that they lack is not judged.
"""

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from mlm_clwe.dictionary import paradigms
from mlm_clwe.dictionary.alternations import related_pairs
from mlm_clwe.embeddings import Embeddings
from mlm_clwe.io.files import read_lines
from mlm_clwe.io.tables import format_table
from mlm_clwe.run.run import load

Lemmas = Mapping[str, str]
PAIRS_EACH = 10_000  # the weight of each language in a fit


def tokens(path: str) -> Iterator[tuple[str, str]]:
    """Forms and lemmas. A token of several words has the lemma of the longest."""
    rows = (line.split("\t", 3) for line in read_lines(path) if line[:1].isdigit())
    words = (row for row in rows if "." not in row[0])
    for number, form, lemma, _ in words:
        if "-" in number:
            first, last = map(int, number.split("-"))
            parts = [next(words) for _ in range(first, last + 1)]
            lemma = max(parts, key=lambda part: len(part[1]))[2]
        if lemma != "_":
            yield form, lemma.replace("#", "")  # which parts a Finnish compound


def read_lemmas(paths: Sequence[str], embeddings: Embeddings) -> Lemmas:
    spell = embeddings.text_policy.normalise
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for (form, lemma), count in Counter(pair for path in paths for pair in tokens(path)).items():
        counts[spell(form)][spell(lemma)] += count
    judged = (word for word in embeddings.words if word in counts and any(map(str.isalpha, word)))
    return {word: counts[word].most_common(1)[0][0] for word in judged}


def score(embeddings: Embeddings, lemmas: Lemmas) -> list[object]:
    start = time.process_time()
    heads = paradigms.headword_of(paradigms.find_paradigms(embeddings))
    seconds = time.process_time() - start
    placed = [word for word in lemmas if heads[word] != word and heads[word] in lemmas]
    commonest = {lemma: word for word, lemma in reversed(list(lemmas.items()))}
    rarer = [word for word in lemmas if commonest[lemmas[word]] != word]
    cited = {heads[word] for word in placed if lemmas[heads[word]] in embeddings}
    return [
        len(embeddings),
        len(placed),
        100 * np.mean([lemmas[word] == lemmas[heads[word]] for word in placed]),
        len(rarer),
        100 * np.mean([heads[word] == heads[commonest[lemmas[word]]] for word in rarer]),
        100 * np.mean([lemmas[word] == word for word in cited]),
        seconds,
    ]


def fit(cases: Sequence[tuple[Embeddings, Lemmas]]) -> dict[str, float]:
    parts = []
    for embeddings, lemmas in cases:
        pairs = related_pairs(embeddings)
        known = np.array([lemmas.get(word, "") for word in embeddings.words])
        first, second = known[pairs.commoner], known[pairs.rarer]
        judged = (first != "") & (second != "")
        features = np.stack(list(pairs.features.values()), axis=1)[judged]
        weights = np.full(len(features), PAIRS_EACH / len(features))
        parts.append((features, (first == second)[judged], weights))
    model = LogisticRegression(C=10, fit_intercept=False, solver="newton-cholesky")
    model.fit(*map(np.concatenate, zip(*parts, strict=True)))
    return dict(zip(pairs.features, model.coef_[0].round(2).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--case", nargs="+", action="append", required=True, help="RUN LANGUAGE CONLLU...")
    add("--fit", action="store_true", help="fit the weights to these cases first, and print them")
    options = parser.parse_args()
    cases = []
    for run, language, *treebanks in options.case:
        embeddings = load(run)[language]
        cases.append((embeddings, read_lemmas(treebanks, embeddings)))
    if options.fit:
        paradigms.WEIGHTS = fit(cases)
        print(paradigms.WEIGHTS)
    header = ["language", "words", "under a headword", "% belong", "with a commoner form"]
    header += ["% grouped with the commonest", "% of headwords are lemmas", "CPU seconds"]
    print(format_table(header, [[each[0].language, *score(*each)] for each in cases]), end="")


if __name__ == "__main__":
    main()
