"""The phrase tables in a run folder: trained when they are first needed, and then read."""

import hashlib
import logging
import os
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import atomic_write, reading_stored
from mlm_clwe.run.answers import Answers
from mlm_clwe.run.folder import locked, stored_corpus
from mlm_clwe.run.layout import PHRASES, PHRASES_VERSION, TOKENS
from mlm_clwe.run.run import Run
from mlm_clwe.translation.phrases import LONGEST
from mlm_clwe.translation.seed import seed_chances
from mlm_clwe.translation.settings import TranslationSettings
from mlm_clwe.translation.table import PhraseTable
from mlm_clwe.translation.training import Direction, back_translate

logger = logging.getLogger(__name__)


def open_text(run: Run, language: str, settings: TranslationSettings) -> Corpus:
    """A language's text, in which all words but the commonest have one id."""
    text = stored_corpus(run.folder, language)
    if text is None:
        raise ClweError(
            f"{run.folder}: holds no {language} text in {TOKENS}/, from which the translation of "
            "sentences is learnt; run `mlm-clwe train` on the text, or use `gloss`"
        )
    count = min(settings.words, len(text.words))

    def shortened(own: Corpus) -> Corpus:
        tokens, size = np.minimum(np.asarray(own.tokens), count), min(own.size, count)
        kept = own.words[:count], own.counts[:count], size, tokens, np.array(own.offsets)
        return Corpus(language, *kept, policy=own.policy)

    # The run does not keep the other side of an added language's lines.
    if text.parallel is None or language in run.summary.get("added_languages", ()):
        return shortened(text)
    return replace(shortened(text), parallel=shortened(text.parallel))


def trained(run: Run, source: Corpus, target: Corpus, settings: TranslationSettings) -> Direction:
    """Both directions are trained at once, and share a file."""
    pair = sorted([source, target], key=lambda each: run.languages.index(each.language))
    names, side = [each.language for each in pair], pair.index(source)
    path = run.folder / PHRASES / "{}.{}.npz".format(*names)
    stamp = _stamp(run, names, settings)
    if path.exists() and (found := _load(path, stamp, side)):
        return found

    def train() -> list[Direction]:
        logger.info("Learning to translate between %s and %s, starting from the lexicon", *names)
        return back_translate(pair, seed_chances(run, pair, settings), settings)

    if not all(os.access(each, os.W_OK) for each in (run.folder, run.folder / TOKENS)):
        logger.warning("%s: is read-only, so what is learnt now will not be kept", run.folder)
        return train()[side]
    with locked(run.folder):
        directions = train()
        _save(path, stamp, directions)
    logger.info("The phrases are kept in %s, which is as private as the text", path)
    return directions[side]


def _stamp(run: Run, names: Sequence[str], settings: TranslationSettings) -> str:
    """Of all that training reads. A run that `review` derives inherits the file, but not this."""
    answers = Answers.load(run.folder).between(*names)
    digest = hashlib.sha256(repr((PHRASES_VERSION, replace(settings, beam=1), answers)).encode())
    for name in names:
        digest.update(run[name].matrix[: settings.words].tobytes())
    return digest.hexdigest()


def _save(path: Path, stamp: str, directions: Sequence[Direction]) -> None:
    arrays: dict[str, Any] = {"stamp": stamp}
    for side, (table, bonus) in enumerate(directions):
        arrays |= {f"{side}.{name}": array for name, array in table._asdict().items()}
        arrays[f"{side}.word_bonus"] = bonus
    with atomic_write(path, "wb") as file:
        np.savez_compressed(file, **arrays)


def _load(path: Path, stamp: str, side: int) -> Direction | None:
    try:
        with reading_stored(path), path.open("rb") as file, np.load(file) as arrays:
            if str(arrays["stamp"]) != stamp:
                logger.info("%s: was learnt with other vectors or settings", path)
                return None
            table = PhraseTable(*(arrays[f"{side}.{name}"] for name in PhraseTable._fields))
            # The compiled search checks no index.
            shapes = [(len(table.sources), width) for width in (LONGEST, LONGEST, 4, 6)]
            bonus = float(arrays[f"{side}.word_bonus"])
            is_finite = all(np.isfinite(each).all() for each in (*table, bonus))
            if [each.shape for each in table] != shapes or not is_finite:
                raise ValueError
            return Direction(table, bonus)
    except (ClweError, zlib.error):
        raise ClweError(f"{path}: damaged; remove it, and it is learnt again") from None
