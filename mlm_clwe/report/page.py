"""Gather what a run holds into one HTML page that needs no network."""

from collections.abc import Iterable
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
from mlm_clwe.report.examples import example_sentences
from mlm_clwe.run.answers import Answers
from mlm_clwe.run.folder import stored_corpus
from mlm_clwe.run.layout import LOGS
from mlm_clwe.run.run import Run, load

_CANDIDATES = 3


def write_report(
    run: Run | PathLike,
    out: PathLike | None = None,
    *,
    source: str | None = None,
    target: str | None = None,
    dictionary: Lexicon | PathLike | None = None,
    examples: bool = False,
    words: int = 5000,
    map_words: int = 500,
    overwrite: bool = False,
) -> Path:
    """Write the page, by default to `report.html` in the run, and return its path.

    The lexicon holds the source's `words` most frequent words, and the map `map_words` of each
    language. Only with `examples` does a sentence of the corpora enter the page.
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

    lexicon: dict[str, list[tuple[str, float]]] = {}
    for entry in run.lexicon(source, target, run[source].words[:words], _CANDIDATES):
        lexicon.setdefault(entry.source, []).append((entry.target, entry.confidence))
    best = [candidates[0][0] for candidates in lexicon.values()]
    sentences = [_examples(run, source, lexicon), _examples(run, target, best)] if examples else []
    plots = {
        "map": [figures.space_map([run[language].head(map_words) for language in run])],
        "accuracy": accuracy,
        "training": figures.training_curves(run.folder / LOGS / "metrics.csv"),
    }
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
        map_words=map_words,
        plotly=get_plotlyjs(),
        # Lists of pairs, not objects: a word may be `__proto__` or a numeral, which JS reorders.
        data={
            "lexicon": list(lexicon.items()),
            "examples": [list(each.items()) for each in sentences if each],
            "plots": {name: [each.to_plotly_json() for each in plots[name]] for name in plots},
        },
    )
    with atomic_write(path) as file:
        file.write(page)
    return path


def _examples(run: Run, language: str, words: Iterable[str]) -> dict[str, list[str]]:
    """A run that `align` made from vector files has no text."""
    corpus = stored_corpus(run.folder, language)
    return example_sentences(corpus, words) if corpus else {}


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
