"""The one place where a run's vectors, look-up files, verdict and summary are written."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch

from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.embeddings import Embeddings, check_one_space
from mlm_clwe.io.files import PathLike, atomic_folder, write_json
from mlm_clwe.io.vector_files import check_finite, write_vectors
from mlm_clwe.run.layout import FORMAT_VERSION, LOOKUP, SUMMARY, VECTORS
from mlm_clwe.run.lookup import Language
from mlm_clwe.run.neighbourhoods import find_neighbourhoods
from mlm_clwe.run.run import VERDICTS, Run
from mlm_clwe.run.verdict import judge
from mlm_clwe.tensors import choose_device

logger = logging.getLogger(__name__)


def write_results(
    folder: PathLike,
    embeddings: Sequence[Embeddings],
    summary: Mapping[str, Any],
    corpora: Sequence[Corpus] | None = None,
    device: str | torch.device = "auto",
    judged: Sequence[Embeddings] | None = None,
) -> Run:
    """Finish a run. `summary.json` comes last, so a folder that has it is complete.

    The verdict is on `judged`, if the final vectors were made to agree with their own lexicon.
    """
    folder, processor = Path(folder), choose_device(device)
    hub, *others = embeddings
    for each in embeddings:
        check_finite(each.language, each.words, each.matrix)
        check_one_space(hub, each)
    pairs = judge(judged or embeddings, corpora, processor, summary.get("added_lines"))
    with atomic_folder(folder / VECTORS) as vectors, atomic_folder(folder / LOOKUP) as lookup:
        for each in embeddings:
            write_vectors(each, vectors / f"{each.language}.vec")
            Language(each).save(lookup)
        for other in others:
            forth, back = find_neighbourhoods(hub, other, processor)
            forth.save(lookup, hub.language, other.language)
            back.save(lookup, other.language, hub.language)
        (folder / SUMMARY).unlink(missing_ok=True)
    results = {
        "format_version": FORMAT_VERSION,
        "languages": [each.language for each in embeddings],
        "words": {each.language: len(each) for each in embeddings},
        "dimensions": hub.dimensions,
        "verdict": min((pair["verdict"] for pair in pairs), key=VERDICTS.index),
        "pairs": pairs,
    }
    # The results stand first in the file, and replace those of an earlier summary.
    write_json(folder / SUMMARY, {**results, **summary, **results})
    for pair in pairs:
        logger.info("{source}-{target} {verdict}: {reason}. {advice}".format(**pair).strip())
    return Run(folder)
