"""Sentence and document vectors in the shared space."""

import logging
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from mlm_clwe.embeddings import Embeddings
from mlm_clwe.errors import ClweError
from mlm_clwe.evaluation.spaces import Space, Vectors, open_space, run_space
from mlm_clwe.run.run import Run, load
from mlm_clwe.sentences.pooling import pool_words

logger = logging.getLogger(__name__)

_FEWEST_TO_JUDGE = 50  # words


def embed(
    vectors: Run | Vectors, texts: Iterable[str], language: str | None = None, method: str = "words"
) -> np.ndarray:
    """One float32 row of length 1 for each sentence or document; zero if nothing in it is known.

    `vectors` is a run, with `language`, or one language's vectors. The method `words` pools word
    vectors; `lstm` pools the states of the shared LSTMs, so it needs a run made by `train`.
    """
    if isinstance(texts, str):
        raise ClweError("embed takes a list of texts, not one string")
    space = _open(vectors, language)
    tokenised = [space.policy.tokenise(text) for text in texts]
    warn_if_foreign(space, tokenised)
    if method == "words":
        matrix = pool_words(space, tokenised)
    elif method == "lstm":
        from mlm_clwe.sentences.states import pool_states

        matrix = pool_states(space, tokenised)
    else:
        raise ClweError(f"unknown method {method!r}; choose words or lstm")
    if empty := int((~matrix.any(axis=1)).sum()):
        logger.warning("%s: %d texts have no known word, so a zero vector", space.language, empty)
    return matrix


def warn_if_foreign(space: Space, texts: list[list[str]]) -> None:
    """Unseen words borrow vectors, so text in the wrong language would otherwise pass unnoticed."""
    known = [word in space.embeddings for text in texts for word in text if word[0].isalpha()]
    if len(known) >= _FEWEST_TO_JUDGE and 2 * sum(known) < len(known):
        logger.warning(
            "%s: only %d%% of the text's words are in the vocabulary; is it in that language?",
            space.language,
            100 * sum(known) // len(known),
        )


def _open(vectors: Run | Vectors, language: str | None) -> Space:
    if isinstance(vectors, Space | Embeddings):
        return open_space(vectors)
    if not isinstance(vectors, Run) and not Path(vectors).is_dir():
        return open_space(vectors, language)
    run = load(vectors)
    if language is None:
        raise ClweError(f"{run.folder}: name the text's language: {', '.join(run.languages)}")
    return run_space(run, language)
