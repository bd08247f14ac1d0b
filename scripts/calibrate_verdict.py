"""Set the verdict's thresholds and the confidence model on some runs, and test them on others.

    python scripts/calibrate_verdict.py OUT/* --fit-on fr ru

Each folder holds `run` and `gold.tsv`, as make_calibration_runs.py leaves them. Runs whose second
language is among --fit-on give the proposed constants; the others are only reported on. The
tables use the package's thresholds, and the proposed weights for core/confidence.py.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from mlm_clwe.core.confidence import confidence, signs
from mlm_clwe.core.embeddings import unit_rows
from mlm_clwe.core.lexicon import read_lexicon
from mlm_clwe.core.lookup import Neighbourhoods, search
from mlm_clwe.core.run import LOOKUP, load
from mlm_clwe.core.tables import format_table
from mlm_clwe.results.verdict import VERDICTS, judge
from mlm_clwe.training.folder import stored_corpus

QUERIES = 1000  # the most frequent, for P@1; the confidence model also learns from rarer ones
CANDIDATES = 3
AMPLE_ASSOCIATIONS = 100  # with fewer, the verdict's bar is far higher anyway


class Outcome(NamedTuple):
    name: str
    pair: dict
    signs: dict[str, np.ndarray]
    correct: np.ndarray

    @property
    def p_at_1(self) -> float:
        return 100 * float(self.correct[:QUERIES, 0].mean())

    def surest_quarter(self, weights: dict[str, float]) -> tuple[float, str]:
        """Its accuracy, and whether that halves the errors (P@1 over 30) or doubles the hits."""
        order = np.argsort(-confidence(self.signs, weights)[:QUERIES, 0])
        right = 100 * float(self.correct[order[: len(order) // 4], 0].mean())
        goal = 50 + self.p_at_1 / 2 if self.p_at_1 > 30 else 2 * self.p_at_1
        return right, "yes" if right >= goal else "no"


def examine(folder: Path) -> Outcome:
    run = load(folder / "run")
    source, target = (run[language] for language in run.direction())
    corpora = [stored_corpus(run.folder, space.language) for space in (source, target)]
    (pair,) = judge([source, target], list(filter(None, corpora)), torch.device("cpu"))
    answers = read_lexicon(folder / "gold.tsv").match(source.words, target.words).answers()
    rows = np.array(list(answers))
    around = Neighbourhoods.load(run.folder / LOOKUP, source.language, target.language)
    found = search(unit_rows(source.matrix[rows]), rows, target.matrix, around, CANDIDATES)
    words = [source.words[row] for row in rows]
    correct = [
        np.isin(each, list(answers[row])) for row, each in zip(rows, found.rows, strict=True)
    ]
    values = signs(found, rows, words, target.words, pair["evidence"]["score"])
    return Outcome(folder.name, pair, values, np.array(correct))


def propose(outcomes: list[Outcome]) -> dict[str, float]:
    judged = [o for o in outcomes if o.pair["evidence"]["associations"] >= AMPLE_ASSOCIATIONS]
    bad = max(o.pair["evidence"]["score"] for o in judged if o.p_at_1 < 5)
    good = min(o.pair["evidence"]["score"] for o in judged if o.p_at_1 > 25)
    print(f"Runs under 5% score up to {bad}; runs over 25% score {good} or more.")
    names = list(outcomes[0].signs)
    inputs = np.vstack([np.stack([o.signs[n].ravel() for n in names], 1) for o in outcomes])
    labels = np.concatenate([o.correct.ravel() for o in outcomes])
    model = LogisticRegression(fit_intercept=False, solver="newton-cholesky").fit(inputs, labels)
    weights = dict(zip(names, model.coef_[0].round(2).tolist(), strict=True))
    print("WEIGHTS =", weights, "\n")
    return weights


def report(outcomes: list[Outcome], weights: dict[str, float]) -> None:
    header = ["run", "P@1", "score", "verdict", "surest quarter", "helps enough"]
    rows = [
        [o.name, o.p_at_1, o.pair["evidence"]["score"], o.pair["verdict"]]
        + list(o.surest_quarter(weights))
        for o in sorted(outcomes, key=lambda o: o.p_at_1)
    ]
    print(format_table(header, rows))
    bands = {"under 5%": (0, 5), "5 to 25%": (5, 25), "over 25%": (25, 101)}
    verdicts = {
        band: [o.pair["verdict"] for o in outcomes if low <= o.p_at_1 < high]
        for band, (low, high) in bands.items()
    }
    counts = [[band, *map(found.count, VERDICTS)] for band, found in verdicts.items()]
    print(format_table(["P@1", *VERDICTS], counts))
    fifths = (5 * np.concatenate([confidence(o.signs, weights)[:, 0] for o in outcomes])).astype(
        int
    )
    right = np.concatenate([o.correct[:, 0] for o in outcomes])
    rows = [
        [f"{n / 5} to {(n + 1) / 5}", int((fifths == n).sum()), 100 * right[fifths == n].mean()]
        for n in np.unique(fifths)
    ]
    print(format_table(["confidence", "queries", "right"], rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--fit-on", nargs="+", default=["fr", "ru"], metavar="LANGUAGE")
    options = parser.parse_args()
    outcomes = [examine(folder) for folder in options.folders]
    fitted = [o for o in outcomes if o.pair["target"] in options.fit_on]
    print("FITTED ON\n")
    weights = propose(fitted)
    report(fitted, weights)
    print("HELD OUT\n")
    report([o for o in outcomes if o.pair["target"] not in options.fit_on], weights)


if __name__ == "__main__":
    main()
