"""The one place where a run's vectors, look-up files, verdict and summary are written."""

import logging
from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

from mlm_clwe.core.embeddings import Embeddings
from mlm_clwe.core.errors import ClweError
from mlm_clwe.core.files import PathLike, atomic_folder, write_json
from mlm_clwe.core.lookup import Language
from mlm_clwe.core.run import FORMAT_VERSION, LOOKUP, SUMMARY, VECTORS, Run
from mlm_clwe.core.text import TextPolicy
from mlm_clwe.core.vector_files import check_finite, write_vectors
from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.results.neighbourhoods import find_neighbourhoods
from mlm_clwe.results.verdict import VERDICTS, judge
from mlm_clwe.retrieval.hardware import choose_device

logger = logging.getLogger(__name__)


def _check(embeddings: Sequence[Embeddings]) -> None:
    hub = embeddings[0]
    for each in embeddings:
        check_finite(each.language, each.words, each.matrix)
        if each.dimensions != hub.dimensions:
            raise ClweError(
                f"{hub.language} has {hub.dimensions} dimensions and {each.language} has "
                f"{each.dimensions}, so they are not in one space"
            )


def write_results(
    folder: PathLike,
    embeddings: Sequence[Embeddings],
    policies: Mapping[str, TextPolicy],
    summary: Mapping[str, Any],
    corpora: Sequence[Corpus] | None = None,
    device: str = "auto",
) -> Run:
    """Finish a run. `summary.json` comes last, so a folder that has it is complete."""
    folder, processor = Path(folder), choose_device(device)
    _check(embeddings)
    pairs = judge(embeddings, corpora, processor)
    with atomic_folder(folder / VECTORS) as vectors, atomic_folder(folder / LOOKUP) as lookup:
        for each in embeddings:
            write_vectors(each, vectors / f"{each.language}.vec")
            Language(each, policies[each.language]).save(lookup)
        for source, target in combinations(embeddings, 2):
            forth, back = find_neighbourhoods(source, target, processor)
            forth.save(lookup, source.language, target.language)
            back.save(lookup, target.language, source.language)
        (folder / SUMMARY).unlink(missing_ok=True)
    results = {
        "format_version": FORMAT_VERSION,
        "languages": [each.language for each in embeddings],
        "words": {each.language: len(each) for each in embeddings},
        "dimensions": embeddings[0].dimensions,
        "verdict": min((pair["verdict"] for pair in pairs), key=VERDICTS.index),
        "pairs": pairs,
    }
    # The results stand first in the file, and replace those of an earlier summary.
    write_json(folder / SUMMARY, {**results, **summary, **results})
    for pair in pairs:
        logger.info("{source}-{target} {verdict}: {reason}. {advice}".format(**pair).strip())
    return Run(folder)
