"""The whole job on two made-up languages, whose true dictionary is known."""

from pathlib import Path

from mlm_clwe.corpus.synthetic import generate_languages
from mlm_clwe.evaluation.translation import evaluate
from mlm_clwe.io.lexicon import Lexicon
from mlm_clwe.io.tables import format_table
from mlm_clwe.pipeline.train import train

_SOURCE, _TARGET = "aa", "bb"
_WORDS, _SENTENCES, _SHOWN = 200, 4000, 10
_SETTINGS = {"model.embedding_size": 64, "model.hidden_size": 64, "training.epochs": 4}


def run_demo(folder: Path) -> str:
    """Leave the texts and the run in `folder`, and return the text of the results."""
    languages = generate_languages((_SOURCE, _TARGET), _WORDS, _SENTENCES)
    run = train(languages.write(folder), folder / "run", settings=_SETTINGS)
    pairs = languages.pairs(_SOURCE, _TARGET)
    scores = evaluate(run[_SOURCE], run[_TARGET], Lexicon(pairs))
    rows = []
    for word, truth in pairs[:: _WORDS // _SHOWN]:
        for found in run.translate(word, _SOURCE, _TARGET, top=1):
            rows.append([word, found.target, truth, "yes" if found.target == truth else "no"])
    return "\n".join(
        [
            f"Synthetic data: two made-up languages of {_WORDS} words, {_SENTENCES:,} sentences "
            "each. No sentence translates another.",
            "",
            format_table([_SOURCE, f"found in {_TARGET}", "true translation", "right"], rows),
            "",
            f"Accuracy (P@1) on the planted dictionary: {scores['p_at_1']:.1f}% "
            f"(coverage {scores['coverage']:.1f}%). Real languages are harder.",
        ]
    )
