"""`apply`: more vectors into the space of a finished run."""

from mlm_clwe.embeddings import Embeddings
from mlm_clwe.io.files import PathLike
from mlm_clwe.io.vector_files import read_vectors
from mlm_clwe.mapping.alignment import LanguageMap
from mlm_clwe.run.run import Run, load


def apply_alignment(
    run: Run | PathLike,
    language: str,
    vectors: Embeddings | PathLike,
    *,
    force: bool = False,
    encoding: str | None = None,
) -> Embeddings:
    """Map more of a language's vectors into the space of a run that `align` made.

    Vectors that are not recognisably from the model that the run was fitted on need `force`.
    """
    run = load(run)
    policy = run.policy(language)
    language_map = LanguageMap.load(run.folder, language)
    if not isinstance(vectors, Embeddings):
        vectors = read_vectors(vectors, language, policy=policy, encoding=encoding)
    return language_map.apply(vectors, force)
