"""What a reader should know before trusting a gloss or a translation."""

import logging
from collections.abc import Iterable

from mlm_clwe.embeddings import Embeddings
from mlm_clwe.errors import ClweError
from mlm_clwe.evaluation.spaces import run_space
from mlm_clwe.run.confidence import stated_accuracy
from mlm_clwe.run.run import Run
from mlm_clwe.sentences.embedding import warn_if_foreign
from mlm_clwe.text.policy import APOSTROPHES

logger = logging.getLogger(__name__)

_USEFUL_FROM = 40  # per cent of common words
_LOOKALIKES = (APOSTROPHES, '"“”„')


def checked_sentences(run: Run, texts: Iterable[str], source: str, target: str) -> list[list[str]]:
    """The words of each text, with a warning if the run is weak or the language another."""
    if isinstance(texts, str):
        raise ClweError("expected a list of sentences, not one string")
    pair = run.pair(source, target)
    if pair["verdict"] != "aligned" or stated_accuracy(pair) < _USEFUL_FROM:
        verdict = "The verdict on this pair is {verdict!r}: {reason}. {advice}".format(**pair)
        logger.warning("Most sentences will be wrong, and of little use. %s", verdict.strip())
    usual = _usual_signs(run[source])
    sentences = [[usual.get(w, w) for w in run.tokenise(text, source)] for text in texts]
    warn_if_foreign(run_space(run, source), sentences)
    return sentences


def _usual_signs(words: Embeddings) -> dict[str, str]:
    """Editors curl quotation marks unasked, so one that the run lacks is read as one it has."""
    usual: dict[str, str] = {}
    for signs in _LOOKALIKES:
        if known := sorted(filter(words.__contains__, signs), key=words.index.__getitem__):
            usual |= {sign: known[0] for sign in signs if sign not in known}
    return usual
