"""Test the verdict and the confidences against gold dictionaries, or fit their weights.

    python scripts/calibrate_verdict.py OUT/blind [--jobs 8]
    python scripts/calibrate_verdict.py OUT/fit --fit

The folder holds cases with `run` and `gold.tsv`, as make_calibration_runs.py leaves them. Each run
is judged anew. --fit prints new constants for run/verdict.py and run/confidence.py instead; the
confidences rest on the verdict, so fit twice.
"""

import argparse
import multiprocessing
import os
import random
import string
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.optimize import brentq
from sklearn.linear_model import LogisticRegression

from mlm_clwe.embeddings import unit_rows
from mlm_clwe.io.files import read_lines
from mlm_clwe.io.tables import format_table
from mlm_clwe.run.confidence import RIVALS, confidence, logistic, signs, usual_cosines
from mlm_clwe.run.folder import stored_corpus
from mlm_clwe.run.layout import LOOKUP, SUMMARY
from mlm_clwe.run.lookup import Candidates, Language, Neighbourhoods, search
from mlm_clwe.run.run import load
from mlm_clwe.run.verdict import MODELS, inputs, judge
from mlm_clwe.text.likeness import likeness

QUERIES = 1000  # the most frequent, for P@1; as many rarer ones serve the confidences too
UNSEEN_QUERIES = RANDOM_QUERIES = 200
CANDIDATE_WEIGHTS = (3, 1, 1)  # in the fit, of a word's first three candidates
ANOTHER_FORM = 0.25  # the likeness from which a candidate passes for a form of a listed word
SURE = 0.7


class Answers(NamedTuple):
    """Each array is [queries, candidates]."""

    signs: dict[str, np.ndarray]
    listed: np.ndarray  # by the gold dictionary
    near: np.ndarray  # listed, or spelt nearly so


class Outcome(NamedTuple):
    name: str
    pair: dict[str, Any]
    evidence_without_text: dict[str, float]
    answers: dict[str, Answers]  # by the kind of query
    covered: np.ndarray  # the common queries with a listed translation in the vocabulary

    @property
    def right(self) -> np.ndarray:
        return self.answers["common"].listed[:, 0]

    @property
    def p_at_1(self) -> float:
        return 100 * float(self.right.mean())

    @property
    def sure(self) -> np.ndarray:
        return confidence(self.answers["common"].signs)[:, 0] >= SURE


def choose_queries(folder: Path, source: Language) -> dict[str, dict[str, list[str]]]:
    """For each kind, the queries and their listed translations."""
    gold: dict[str, list[str]] = {}
    for word, translation in (line.split("\t") for line in read_lines(folder / "gold.tsv")):
        gold.setdefault(word, []).append(translation)
    known, draw = source.embeddings.index, random.Random(0)
    seen = sorted(gold.keys() & known.keys(), key=known.__getitem__)
    unseen = [word for word in gold if word not in known]
    letters = partial(draw.choices, string.ascii_lowercase)
    strings = ("".join(letters(k=draw.randint(4, 10))) for _ in range(RANDOM_QUERIES))
    return {
        "common": {word: gold[word] for word in seen[:QUERIES]},
        "rarer": {word: gold[word] for word in seen[QUERIES : 2 * QUERIES]},
        "same": {word: [word] for word in read_lines(folder / "same.txt") if word in known},
        "unseen": {word: gold[word] for word in unseen[:: len(unseen) // UNSEEN_QUERIES + 1]},
        "random": {word: [] for word in strings if word not in known},
    }


def examine(folder: Path, also_without_text: bool) -> Outcome:
    run, cpu = load(folder / "run"), torch.device("cpu")
    source, target = spaces = [run[language] for language in run.direction()]
    corpora = [stored_corpus(run.folder, space.language) for space in spaces]
    (pair,) = judge(spaces, list(filter(None, corpora)), cpu)
    bare = judge(spaces, None, cpu)[0]["evidence"] if also_without_text else {}
    around = Neighbourhoods.load(run.folder / LOOKUP, source.language, target.language)
    language, count = Language(source), len(CANDIDATE_WEIGHTS)

    def find(vectors: np.ndarray, rows: np.ndarray, top: int) -> Candidates:
        return search(vectors, rows, target.matrix, around, top)

    usual = usual_cosines(source, find)

    def answer(gold: dict[str, list[str]]) -> Answers:
        vectors = unit_rows(np.stack([language.vector(word) for word in gold]))
        rows = np.array([source.index.get(word, len(source)) for word in gold])
        found = find(vectors, rows, RIVALS)
        marks = [
            [_marks(word, target.words[row], gold[word]) for row in best[:count]]
            for word, best in zip(gold, found.rows, strict=True)
        ]
        values = signs(found, count, list(gold), language, target.words, pair, usual)
        return Answers(values, *np.array(marks).transpose(2, 0, 1))

    queries = choose_queries(folder, language)
    covered = np.array([any(map(target.__contains__, own)) for own in queries["common"].values()])
    answers = {kind: answer(gold) for kind, gold in queries.items() if gold}
    return Outcome(folder.name, pair, bare, answers, covered)


def _marks(word: str, candidate: str, listed: list[str]) -> tuple[bool, bool]:
    is_form = candidate != word and any(likeness(candidate, e) >= ANOTHER_FORM for e in listed)
    return candidate in listed, candidate in listed or is_form


def fit_logistic(
    values: dict[str, np.ndarray], labels: np.ndarray, weights: np.ndarray, penalty: float
) -> dict[str, float]:
    """The first of the values must be the constant, which is not penalised."""
    model = LogisticRegression(C=1 / penalty, solver="newton-cholesky")
    model.fit(np.stack(list(values.values())[1:], 1), labels, weights)
    fitted = np.r_[model.intercept_, model.coef_[0]].round(2).tolist()
    return dict(zip(values, fitted, strict=True))


def fit_accuracy(rows: Sequence[dict[str, float]], shares: np.ndarray) -> dict[str, float]:
    values = {name: np.tile([row[name] for row in rows], 2) for name in rows[0]}
    labels = np.repeat([True, False], len(rows))
    return fit_logistic(values, labels, np.r_[shares, 1 - shares], penalty=0.003)


def print_model(tests: Sequence[str], outcomes: list[Outcome]) -> None:
    """Fitted on the runs that have these tests. Only the model of lines sees runs with lines."""
    runs = [
        ({test: values[test] for test in tests}, outcome)
        for outcome in outcomes
        if ("lines" in tests) == ("lines" in outcome.pair["evidence"])
        for evidence in (outcome.pair["evidence"], outcome.evidence_without_text)
        if evidence and (values := inputs(evidence)).keys() >= set(tests)
    ]
    rows = np.array([each for each, _ in runs])
    shares = np.array([outcome.p_at_1 / 100 for _, outcome in runs])
    languages = np.array([outcome.pair["target"] for _, outcome in runs])
    # The range must hold for a new language, so each is estimated from the others.
    without = {n: fit_accuracy(rows[languages != n], shares[languages != n]) for n in {*languages}}
    guesses = np.array([logistic(row, without[n]) for row, n in zip(rows, languages, strict=True)])
    errors = abs(guesses - shares)
    spread = np.quantile(errors / np.sqrt(guesses * (1 - guesses)), 0.9)
    print(f"({fit_accuracy(rows, shares)}, {spread:.2f}),")
    print(f"# Each language left out: {(errors <= 0.1).sum()} of {len(runs)} within 10 points")


def fit_confidence(outcomes: list[Outcome]) -> dict[str, float]:
    answers = [each for outcome in outcomes for each in outcome.answers.values()]
    values = {n: np.concatenate([a.signs[n].ravel() for a in answers]) for n in answers[0].signs}
    listed = np.concatenate([each.listed.ravel() for each in answers])
    weights = fit_logistic(values, listed, np.resize(CANDIDATE_WEIGHTS, len(listed)), penalty=1)

    # The lists lack many forms of their words. Those raise the level, but as labels they would
    # teach the model to trust whatever is spelt like its query.
    def shifted(by: float) -> dict[str, float]:
        return weights | {"bias": weights["bias"] + by, "copy": weights["copy"] - by}

    common = [outcome.answers["common"] for outcome in outcomes]

    def excess(by: float) -> float:
        return sum((logistic(a.signs, shifted(by)) - a.near)[:, 0].sum() for a in common)

    return {name: round(weight, 2) for name, weight in shifted(brentq(excess, -3, 3)).items()}


def percent(marks: np.ndarray) -> float | None:
    return 100 * float(marks.mean()) if len(marks) else None


def print_runs(outcomes: list[Outcome]) -> None:
    rows = [
        [o.name, o.p_at_1, percent(o.right[o.covered]), o.pair["accuracy"]]
        + ["{}-{}".format(*o.pair["accuracy_range"]), o.pair["verdict"], o.pair["step"]]
        + [int(o.sure.sum()), percent(o.right[o.sure]), percent(o.sure[o.right])]
        for o in sorted(outcomes, key=lambda o: o.p_at_1)
    ]
    header = ["run", "P@1", "if covered", "stated", "range", "verdict", "step"]
    print(format_table([*header, "sure", "of those right", "of the right"], rows))


def print_goals(outcomes: list[Outcome]) -> None:
    poor, good = [o for o in outcomes if o.p_at_1 < 10], [o for o in outcomes if o.p_at_1 > 30]
    goals = {
        "Under 10%: not aligned": [o.pair["verdict"] != "aligned" for o in poor],
        "Over 30%: not failed": [o.pair["verdict"] != "failed" for o in good],
        "Over 30%: aligned": [o.pair["verdict"] == "aligned" for o in good],
        "Stated within 10 points": [abs(o.pair["accuracy"] - o.p_at_1) <= 10 for o in outcomes],
        "Within the range": [
            o.pair["accuracy_range"][0] <= o.p_at_1 <= o.pair["accuracy_range"][1] for o in outcomes
        ],
        "50 sure answers or more: 60% of them right": [
            o.right[o.sure].mean() >= 0.6 for o in outcomes if o.sure.sum() >= 50
        ],
        "Over 30%: a third of the right answers sure": [
            o.sure[o.right].mean() >= 1 / 3 for o in good
        ],
    }
    rows = [[goal, int(sum(met)), len(met)] for goal, met in goals.items()]
    print(format_table([f"Goal (sure is a confidence of {SURE} or more)", "runs", "of"], rows))


def print_confidences(outcomes: list[Outcome]) -> None:
    rows = []
    for kind in "common", "same", "unseen", "random":
        answers = [o.answers[kind] for o in outcomes if kind in o.answers]
        tables = [np.stack([confidence(a.signs), a.listed, a.near])[:, :, 0] for a in answers]
        chances, listed, near = np.hstack([np.empty((3, 0)), *tables])
        for n in np.unique(fifths := (5 * chances).astype(int)):
            own, band = fifths == n, f"{n / 5} to {(n + 1) / 5}"
            rows.append([kind, band, int(own.sum()), percent(listed[own]), percent(near[own])])
    print(format_table(["queries", "confidence", "count", "listed", "or spelt nearly so"], rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--fit", action="store_true", help="print new weights")
    parser.add_argument("--jobs", type=int, default=1, metavar="N", help="runs at once")
    options = parser.parse_args()
    cases = sorted(path.parent for path in options.folder.glob("*/gold.tsv"))
    for case in (unfinished := [case for case in cases if not (case / "run" / SUMMARY).exists()]):
        print(f"{case.name}: no finished run")
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    with ProcessPoolExecutor(options.jobs, multiprocessing.get_context("spawn")) as pool:
        task = partial(examine, also_without_text=options.fit)
        outcomes = list(pool.map(task, [case for case in cases if case not in unfinished]))
    if options.fit:
        for weights, _ in MODELS:
            print_model(list(weights), outcomes)
        print(f"WEIGHTS = {fit_confidence(outcomes)}")
    else:
        print_runs(outcomes)
        print_goals(outcomes)
        print_confidences(outcomes)


if __name__ == "__main__":
    main()
