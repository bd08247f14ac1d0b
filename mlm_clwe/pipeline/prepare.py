"""The first stage: tokens and anchors. It does only what the run folder still lacks."""

from mlm_clwe.anchors.anchors import Anchors
from mlm_clwe.config import Config
from mlm_clwe.corpus.cache import LANGUAGES_FILE, load_corpora
from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.corpus.known_pairs import match_with_hub, words_to_keep
from mlm_clwe.corpus.prepare import prepare_corpora
from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import atomic_folder
from mlm_clwe.method import find_anchors
from mlm_clwe.run.folder import known_pairs, release
from mlm_clwe.run.layout import ANCHORS, CHECKPOINT, CONFIG, TOKENS
from mlm_clwe.tensors import analysis_device


def prepare(config: Config) -> None:
    """The caller has claimed and locked the folder."""
    folder = config.folder
    try:
        lexicons = known_pairs(config)
        if not (folder / TOKENS / LANGUAGES_FILE).exists():
            prepare_corpora(
                config.data.corpora,
                config.corpus,
                folder / TOKENS,
                words_to_keep(lexicons, config.languages),
                parallel=config.data.parallel,
            )
        if config.stages.anchors and not (folder / ANCHORS).exists():
            corpora = load_corpora(folder / TOKENS)
            known, device = match_with_hub(lexicons, corpora), analysis_device(config.device)
            anchors = find_anchors(corpora, config, device, known)
            with atomic_folder(folder / ANCHORS) as draft:
                anchors.save(draft)
    except ClweError:
        if not (folder / ANCHORS).exists() and not (folder / CHECKPOINT).exists():
            release(folder)
        raise


def is_prepared(config: Config) -> bool:
    needed = [CONFIG, f"{TOKENS}/{LANGUAGES_FILE}", *[ANCHORS] * config.stages.anchors]
    return all((config.folder / name).exists() for name in needed)


def load_prepared(config: Config) -> tuple[list[Corpus], Anchors | None]:
    corpora = load_corpora(config.folder / TOKENS)
    return corpora, Anchors.load(config.folder / ANCHORS) if config.stages.anchors else None
