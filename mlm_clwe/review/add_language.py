"""Add a language to a finished run, leaving the vectors that it has exactly as they are.

The newcomer is aligned with the run's first language on their own. That language then
has vectors in both spaces, word for word, which gives the map from the one to the other.
"""

import logging
import os
import tempfile
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch

from mlm_clwe.config import Config, build_config, flatten
from mlm_clwe.corpus.cache import load_corpus
from mlm_clwe.corpus.cleaning import with_lines
from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.corpus.known_pairs import UNUSED_PAIRS, list_unused, match_with_hub, words_to_keep
from mlm_clwe.corpus.parallel import ParallelText
from mlm_clwe.corpus.prepare import check_sources, prepare_corpora
from mlm_clwe.corpus.settings import CorpusSettings
from mlm_clwe.embeddings import Embeddings
from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import PathLike, format_suffix
from mlm_clwe.io.lexicon import Lexicon
from mlm_clwe.io.vector_files import SUFFIXES
from mlm_clwe.mapping.solvers.orthogonal import rotation
from mlm_clwe.method import learn_embeddings
from mlm_clwe.parallel.learning import follow_lines
from mlm_clwe.pipeline.align import align
from mlm_clwe.pipeline.known_pairs import cross_validate, known_answers
from mlm_clwe.review.derived import derived_folder, finish_derived
from mlm_clwe.run.answers import Answers
from mlm_clwe.run.folder import read_dictionaries, stored_corpus
from mlm_clwe.run.layout import TOKENS
from mlm_clwe.run.run import Run, load
from mlm_clwe.run.stored_config import stored_values
from mlm_clwe.run.verdict import judge
from mlm_clwe.tensors import analysis_device
from mlm_clwe.text.languages import language_codes

_NOT_INHERITED = ("out", "data.", "corpus.")
_PIVOT_WORDS = 20_000

logger = logging.getLogger(__name__)


def _config(run: Run, changes: dict[str, Any]) -> Config:
    stored = stored_values(run.folder).items()
    values = {name: value for name, value in stored if not name.startswith(_NOT_INHERITED)}
    config = build_config(values | changes)
    if config.trainer.get("devices", 1) != 1:  # DDP's usual launch would repeat the whole command
        config.trainer["strategy"] = "ddp_spawn"
    return config


def _train_pair(
    hub: Corpus,
    vectors: Embeddings,
    config: Config,
    lexicons: Mapping[str, Lexicon],
    folder: Path,
    scratch: Path,
) -> tuple[Embeddings, Answers, dict[str, Any]]:
    """The newcomer in the space of `vectors`, the known pairs, and entries for the summary."""
    (language,) = set(config.languages) - {hub.language}
    kept, parallel = words_to_keep(lexicons, [hub.language, language]), config.data.parallel
    prepare_corpora(config.data.corpora, config.corpus, scratch, kept, [hub], parallel)
    own = load_corpus((scratch / language).rename(folder / TOKENS / language))
    hub = replace(hub, parallel=None)  # its stored lines match those of other languages
    if parallel:
        hub = with_lines(hub, ParallelText.of(parallel, config.corpus), config.anchors.max_tokens)
    corpora, device = [hub, own], analysis_device(config.device)
    known = match_with_hub(lexicons, corpora)
    list_unused(lexicons, corpora, folder)
    # The lines are followed in the run's own space, as a rotation would blur their links.
    unfollowed = replace(config, parallel=replace(config.parallel, steps=0))
    pivot, newcomer = learn_embeddings(corpora, unfollowed, known)
    pair = [vectors, carry_over(newcomer, pivot, vectors)]
    newcomer = follow_lines(corpora, pair, config.parallel, config.anchors, device)[1]
    scores: dict[str, Any] = {}
    if known and config.stages.cross_validation:
        scores["known_pairs"] = cross_validate(corpora, known, config, device)
    if parallel:
        (judged,) = judge([vectors, newcomer], corpora, device)
        scores["added_lines"] = {language: judged["evidence"].get("lines", 0.0)}
    return newcomer, known_answers(lexicons, corpora), scores


def _in_memory(folder: Path) -> list[Embeddings]:
    """A run's vectors, without the maps that would keep Windows from removing its folder."""
    run = Run(folder)
    return [replace(run[name], matrix=run[name].matrix.copy()) for name in run]


def carry_over(newcomer: Embeddings, pivot: Embeddings, hub: Embeddings) -> Embeddings:
    """`pivot` holds the words of `hub` in the newcomer's space."""
    words = [word for word in hub.words[:_PIVOT_WORDS] if word in pivot]
    pairs = torch.tensor([(pivot.index[word], hub.index[word]) for word in words])
    matrix = rotation(torch.tensor(pivot.matrix), torch.tensor(hub.matrix), pairs)
    return replace(newcomer, matrix=newcomer.matrix @ matrix.numpy())


def add_language(
    run: Run | PathLike,
    language: str,
    source: PathLike | None,
    out: PathLike,
    *,
    dictionary: PathLike | None = None,
    parallel: Mapping[str, PathLike] | None = None,
    settings: Mapping[str, Any] | None = None,
    corpus: CorpusSettings | None = None,
    recipe: PathLike = "vecmap",
    device: str = "auto",
) -> Run:
    """Write to `out` a copy of `run` with one more language.

    `source` is text, which is trained with the run's own settings, or a vector file (`.vec`,
    `.bin`, `.npz`), which is aligned by `recipe`. `settings`
    changes either. `dictionary` pairs the run's first language with the new one, and
    `parallel` gives texts of those two that translate each other; `source` may then be None.
    """
    run, corpus = load(run), corpus or CorpusSettings()
    if language in run.languages:
        raise ClweError(f"{run.folder}: has {language} already")
    hub, *_, language = language_codes([*run.languages, language])
    is_vectors, text = source and format_suffix(source) in SUFFIXES.values(), None
    if not (source or parallel):
        raise ClweError(f"give the text or the vectors of {language}, or parallel lines")
    if parallel and is_vectors:
        raise ClweError(f"{source}: holds vectors, and parallel lines go only with text")
    if parallel and parallel.keys() != {hub, language}:
        raise ClweError(
            f"the parallel lines must be those of {hub} and {language}, not {', '.join(parallel)}"
        )
    if not is_vectors:
        if not (text := stored_corpus(run.folder, hub)):
            raise ClweError(
                f"{run.folder}: holds no {hub} text to train {language} with; give {language} as a "
                f"vector file ({', '.join(SUFFIXES.values())})"
            )
        inputs = {
            "corpora": {language: os.fspath(source)} if source else {},
            "parallel": {name: os.fspath(parallel[name]) for name in (hub, language) if parallel},
            "dictionaries": {language: os.fspath(dictionary)} if dictionary else {},
        }
        changes = {"data": inputs, "corpus": asdict(corpus), "trainer.accelerator": device}
        config = _config(run, flatten(changes) | flatten(settings or {}))
        sizes = check_sources(
            config.data.corpora, config.corpus, None, [text], config.data.parallel
        )
        lexicons = read_dictionaries(config, [text, sizes[language].start])

    with derived_folder(run, out) as folder, tempfile.TemporaryDirectory(dir=folder) as scratch:
        logger.info("Aligning %s with %s", language, hub)
        if text:
            added, known, scores = _train_pair(
                text, run[hub], config, lexicons, folder, Path(scratch)
            )
        else:
            assert source
            aligned = align(
                {hub: run[hub], language: source},
                Path(scratch, "pair"),
                recipe,
                dictionary=dictionary,
                settings=settings,
                corpus=corpus,
                device=device,
            )
            for path in aligned.folder.glob(UNUSED_PAIRS.format(language)):
                path.rename(folder / path.name)
            pivot, newcomer = _in_memory(aligned.folder)
            added, known, scores = carry_over(newcomer, pivot, run[hub]), Answers(), {}
        answers = Answers.load(folder)
        answers.update(known)
        answers.save(folder)

        embeddings = [*(run[name] for name in run), added]
        summary: dict[str, Any] = run.summary | {
            "added_languages": [*run.summary.get("added_languages", ()), language]
        }
        for name, by_language in scores.items():
            summary[name] = summary.get(name, {}) | by_language
        finish_derived(folder, embeddings, summary, device)
    return Run(out)
