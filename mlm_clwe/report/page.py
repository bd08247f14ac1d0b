"""Gather what a run holds into one HTML page that needs no network."""

from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from mlm_clwe.errors import ClweError
from mlm_clwe.evaluation.spaces import match_dictionary, open_lexicon, open_pair
from mlm_clwe.io.files import PathLike, atomic_write, check_new_file
from mlm_clwe.io.lexicon import Lexicon
from mlm_clwe.report import figures
from mlm_clwe.report.entries import gather_entries, gather_examples
from mlm_clwe.report.trust import what_to_trust
from mlm_clwe.run.answers import Answers
from mlm_clwe.run.layout import LOGS
from mlm_clwe.run.run import Run, load


def write_report(
    run: Run | PathLike,
    out: PathLike | None = None,
    *,
    source: str | None = None,
    target: str | None = None,
    dictionary: Lexicon | PathLike | None = None,
    examples: bool = False,
    words: int = 20_000,
    map_words: int = 500,
    overwrite: bool = False,
) -> Path:
    """Write the page, by default to `report.html` in the run, and return its path.

    Each language's `words` most frequent words get an entry, and `map_words` of them shape the
    map. The source is translated into the target, and every other language into the source.
    Only with `examples` does a sentence of the corpora enter the page.
    """
    run = load(run)
    path = Path(out or run.folder / "report.html")
    if path.suffix.lower() not in (".html", ".htm"):  # nor can `overwrite` then hit an input
        raise ClweError(f"{path}: the report is a web page, so its name must end in .html")
    if not overwrite:
        check_new_file(path)
    if min(words, map_words) < 1:
        raise ClweError("the lexicon and the map each need 1 word or more")
    source, target = run.direction(source, target)
    scores, accuracy = _accuracy(run, source, target, dictionary) if dictionary else (None, [])

    into = {source: target, target: source}
    into |= {language: source for language in run if language not in into}
    languages = gather_entries(run, into, words, map_words)
    plots = {
        "accuracy": accuracy,
        "training": figures.training_curves(run.folder / LOGS / "metrics.csv"),
    }
    hub, *others = run
    # The pair that was asked for comes first.
    pairs = {other: run.pair(hub, other) for other in sorted(others, key=list(into).index)}
    environment = Environment(
        loader=PackageLoader(__package__, "assets"), autoescape=True, undefined=StrictUndefined
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    page = environment.get_template("page.html").render(
        name=run.folder.resolve().name,
        run=run,
        source=source,
        target=target,
        scores=scores,
        pairs=pairs,
        what_to_trust=what_to_trust,
        languages=languages,
        examples=[
            gather_examples(run, each["code"], each["words"]) for each in languages if examples
        ],
        plots={name: [each.to_plotly_json() for each in plots[name]] for name in plots},
        plotly=get_plotlyjs() if any(plots.values()) else "",
    )
    with atomic_write(path) as file:
        file.write(page)
    return path


def _accuracy(
    run: Run, source: str, target: str, dictionary: Lexicon | PathLike
) -> tuple[dict[str, Any], list[Any]]:
    from mlm_clwe.evaluation.translation import evaluate

    pair = open_pair(run, languages=(source, target))
    gold = open_lexicon(dictionary, pair)
    scores = evaluate(*pair, gold)
    answers = match_dictionary(gold, *pair).answers()
    own, other = run[source], run[target]
    # A look-up repeats what the user has told the run, which says nothing about its confidence.
    told = Answers.load(run.folder).between(source, target)
    queries = [own.words[row] for row in answers if own.words[row] not in told]
    found = list(run.lexicon(source, target, queries))
    hits = [other.index[entry.target] in answers[own.index[entry.source]] for entry in found]
    plots = [figures.accuracy_by_frequency(scores["bands"])]
    if found:
        confidences = np.array([entry.confidence for entry in found])
        plots.append(figures.accuracy_by_confidence(confidences, np.array(hits)))
    return scores, plots
