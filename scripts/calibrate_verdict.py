"""Set the verdict's thresholds and the confidence model on some runs, and test them on others.

    python scripts/calibrate_verdict.py OUT/fit/* --fit-on fr ru
    python scripts/calibrate_verdict.py OUT/blind/*

Each folder holds `run` and `gold.tsv`, as make_calibration_runs.py leaves them. The tables judge
the runs anew, with the package's constants. With --fit-on, the runs of those languages give new
weights for run/confidence.py, which the tables then use.
"""

import argparse
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from mlm_clwe.embeddings import unit_rows
from mlm_clwe.io.lexicon import read_lexicon
from mlm_clwe.io.tables import format_table
from mlm_clwe.run.confidence import RIVALS, WEIGHTS, confidence, signs
from mlm_clwe.run.folder import stored_corpus
from mlm_clwe.run.layout import LOOKUP
from mlm_clwe.run.lookup import Neighbourhoods, search
from mlm_clwe.run.run import VERDICTS, load
from mlm_clwe.run.verdict import judge
from mlm_clwe.tensors import choose_device

QUERIES = 1000  # the most frequent, for P@1; the confidence model also learns from rarer ones
CANDIDATE_WEIGHTS = (3, 1, 1)  # in the fit, of a word's first three candidates
BANDS = {"under 5%": (0, 5), "5 to 25%": (5, 25), "over 25%": (25, 101)}


class Outcome(NamedTuple):
    name: str
    pair: dict[str, Any]
    signs: dict[str, np.ndarray]
    correct: np.ndarray

    @property
    def p_at_1(self) -> float:
        return 100 * float(self.correct[:QUERIES, 0].mean())

    def surest_quarter(self, weights: dict[str, float]) -> tuple[float, float]:
        """Its accuracy, and the goal: half the errors (P@1 over 30), or else twice the hits."""
        order = np.argsort(-confidence(self.signs, weights)[:QUERIES, 0])
        right = 100 * float(self.correct[order[: len(order) // 4], 0].mean())
        return right, 50 + self.p_at_1 / 2 if self.p_at_1 > 30 else 2 * self.p_at_1


def examine(folder: Path) -> Outcome:
    run = load(folder / "run")
    source, target = (run[language] for language in run.direction())
    corpora = [stored_corpus(run.folder, space.language) for space in (source, target)]
    (pair,) = judge([source, target], list(filter(None, corpora)), choose_device("auto"))
    answers = read_lexicon(folder / "gold.tsv").match(source.words, target.words).answers()
    rows, count = np.array(list(answers)), len(CANDIDATE_WEIGHTS)
    around = Neighbourhoods.load(run.folder / LOOKUP, source.language, target.language)
    found = search(unit_rows(source.matrix[rows]), rows, target.matrix, around, RIVALS)
    words = [source.words[row] for row in rows]
    values = signs(found, count, rows, words, target.words, pair["evidence"]["score"])
    correct = [np.isin(found.rows[at, :count], list(answers[row])) for at, row in enumerate(rows)]
    return Outcome(folder.name, pair, values, np.array(correct))


def fit_weights(outcomes: list[Outcome]) -> dict[str, float]:
    names = list(outcomes[0].signs)
    inputs = np.vstack([np.stack([o.signs[n].ravel() for n in names], 1) for o in outcomes])
    labels = np.concatenate([o.correct.ravel() for o in outcomes])
    model = LogisticRegression(fit_intercept=False, solver="newton-cholesky")
    model.fit(inputs, labels, np.resize(CANDIDATE_WEIGHTS, len(labels)))
    return dict(zip(names, model.coef_[0].round(2).tolist(), strict=True))


def report_runs(outcomes: list[Outcome], weights: dict[str, float]) -> None:
    rows = [
        [o.name, o.p_at_1, o.pair["evidence"]["score"], o.pair["verdict"]]
        + list(o.surest_quarter(weights))
        for o in sorted(outcomes, key=lambda o: o.p_at_1)
    ]
    print(format_table(["run", "P@1", "score", "verdict", "surest quarter", "its goal"], rows))


def report_verdicts(outcomes: list[Outcome]) -> None:
    rows = []
    for band, (low, high) in BANDS.items():
        verdicts = [o.pair["verdict"] for o in outcomes if low <= o.p_at_1 < high]
        rows.append([band, *map(verdicts.count, VERDICTS)])
    print(format_table(["P@1", *VERDICTS], rows))


def report_confidence(outcomes: list[Outcome], weights: dict[str, float]) -> None:
    chances = np.concatenate([confidence(o.signs, weights)[:QUERIES, 0] for o in outcomes])
    right = np.concatenate([o.correct[:QUERIES, 0] for o in outcomes])
    fifths = (5 * chances).astype(int)
    rows = [
        [f"{n / 5} to {(n + 1) / 5}", int((fifths == n).sum()), 100 * right[fifths == n].mean()]
        for n in np.unique(fifths)
    ]
    print(format_table(["confidence", "queries", "right"], rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--fit-on", nargs="+", default=[], metavar="LANGUAGE")
    options = parser.parse_args()
    outcomes, weights = [examine(folder) for folder in options.folders], WEIGHTS
    if fitted := [o for o in outcomes if o.pair["target"] in options.fit_on]:
        weights = fit_weights(fitted)
        print("WEIGHTS =", weights, "\n")
    report_runs(outcomes, weights)
    report_verdicts(outcomes)
    report_confidence([o for o in outcomes if o.pair["target"] not in options.fit_on], weights)


if __name__ == "__main__":
    main()
