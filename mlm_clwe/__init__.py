"""Cross-lingual word embeddings from monolingual text alone."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mlm_clwe.anchors.anchors import Anchors as Anchors
    from mlm_clwe.anchors.induce import induce_anchors as induce_anchors
    from mlm_clwe.anchors.settings import AnchorSettings as AnchorSettings
    from mlm_clwe.comparison.compare import compare as compare
    from mlm_clwe.config import Config as Config
    from mlm_clwe.config import build_config as build_config
    from mlm_clwe.corpus.corpus import Corpus as Corpus
    from mlm_clwe.corpus.prepare import read_corpora as read_corpora
    from mlm_clwe.corpus.settings import CorpusSettings as CorpusSettings
    from mlm_clwe.dictionary.draft import draft_dictionary as draft_dictionary
    from mlm_clwe.dictionary.entries import Draft as Draft
    from mlm_clwe.dictionary.output import write_dictionary as write_dictionary
    from mlm_clwe.embeddings import Embeddings as Embeddings
    from mlm_clwe.errors import ClweError as ClweError
    from mlm_clwe.evaluation.geometry import geometry as geometry
    from mlm_clwe.evaluation.similarity import word_similarity as word_similarity
    from mlm_clwe.evaluation.spaces import open_pair as open_pair
    from mlm_clwe.evaluation.translation import evaluate as evaluate
    from mlm_clwe.evaluation.translation import evaluate_lexicon as evaluate_lexicon
    from mlm_clwe.gloss.glosses import GlossedSentence as GlossedSentence
    from mlm_clwe.gloss.glosses import GlossedWord as GlossedWord
    from mlm_clwe.gloss.glosses import gloss_text as gloss_text
    from mlm_clwe.gloss.output import format_glosses as format_glosses
    from mlm_clwe.io.lexicon import Lexicon as Lexicon
    from mlm_clwe.io.lexicon import read_lexicon as read_lexicon
    from mlm_clwe.io.vector_files import read_vectors as read_vectors
    from mlm_clwe.io.vector_files import write_vectors as write_vectors
    from mlm_clwe.lm.data import CorpusDataModule as CorpusDataModule
    from mlm_clwe.lm.module import JointLanguageModel as JointLanguageModel
    from mlm_clwe.lm.settings import ModelSettings as ModelSettings
    from mlm_clwe.lm.settings import OptimiserSettings as OptimiserSettings
    from mlm_clwe.lm.settings import TrainingSettings as TrainingSettings
    from mlm_clwe.method import learn_embeddings as learn_embeddings
    from mlm_clwe.method import train_lstm as train_lstm
    from mlm_clwe.parallel.settings import ParallelSettings as ParallelSettings
    from mlm_clwe.pipeline.align import align as align
    from mlm_clwe.pipeline.align_words import align_words as align_words
    from mlm_clwe.pipeline.apply import apply_alignment as apply_alignment
    from mlm_clwe.pipeline.export import export as export
    from mlm_clwe.pipeline.train import train as train
    from mlm_clwe.refine.features import LMFeatures as LMFeatures
    from mlm_clwe.refine.features import lm_features as lm_features
    from mlm_clwe.refine.fusion import fuse as fuse
    from mlm_clwe.refine.settings import RefineSettings as RefineSettings
    from mlm_clwe.report.page import write_report as write_report
    from mlm_clwe.retrieval.settings import RetrievalSettings as RetrievalSettings
    from mlm_clwe.review.add_language import add_language as add_language
    from mlm_clwe.review.improve import apply_review as apply_review
    from mlm_clwe.review.sheet import write_review_sheet as write_review_sheet
    from mlm_clwe.run.run import Run as Run
    from mlm_clwe.run.run import Translation as Translation
    from mlm_clwe.run.run import load as load
    from mlm_clwe.sentences.embedding import embed as embed
    from mlm_clwe.sentences.mining import mine as mine
    from mlm_clwe.sentences.transfer import classification_transfer as classification_transfer
    from mlm_clwe.sentences.transfer import text_retrieval as text_retrieval
    from mlm_clwe.translation.settings import TranslationSettings as TranslationSettings
    from mlm_clwe.translation.translator import translate_text as translate_text

# Imported on first use, so that a look-up never waits for torch.
_MODULE_OF = {
    "AnchorSettings": "anchors.settings",
    "Anchors": "anchors.anchors",
    "ClweError": "errors",
    "Config": "config",
    "Corpus": "corpus.corpus",
    "CorpusDataModule": "lm.data",
    "CorpusSettings": "corpus.settings",
    "Draft": "dictionary.entries",
    "Embeddings": "embeddings",
    "GlossedSentence": "gloss.glosses",
    "GlossedWord": "gloss.glosses",
    "JointLanguageModel": "lm.module",
    "LMFeatures": "refine.features",
    "Lexicon": "io.lexicon",
    "ModelSettings": "lm.settings",
    "OptimiserSettings": "lm.settings",
    "ParallelSettings": "parallel.settings",
    "RefineSettings": "refine.settings",
    "RetrievalSettings": "retrieval.settings",
    "Run": "run.run",
    "TrainingSettings": "lm.settings",
    "Translation": "run.run",
    "TranslationSettings": "translation.settings",
    "add_language": "review.add_language",
    "align": "pipeline.align",
    "align_words": "pipeline.align_words",
    "apply_alignment": "pipeline.apply",
    "apply_review": "review.improve",
    "build_config": "config",
    "classification_transfer": "sentences.transfer",
    "compare": "comparison.compare",
    "draft_dictionary": "dictionary.draft",
    "embed": "sentences.embedding",
    "evaluate": "evaluation.translation",
    "evaluate_lexicon": "evaluation.translation",
    "export": "pipeline.export",
    "format_glosses": "gloss.output",
    "fuse": "refine.fusion",
    "geometry": "evaluation.geometry",
    "gloss_text": "gloss.glosses",
    "induce_anchors": "anchors.induce",
    "learn_embeddings": "method",
    "lm_features": "refine.features",
    "load": "run.run",
    "mine": "sentences.mining",
    "open_pair": "evaluation.spaces",
    "read_corpora": "corpus.prepare",
    "read_lexicon": "io.lexicon",
    "read_vectors": "io.vector_files",
    "text_retrieval": "sentences.transfer",
    "train": "pipeline.train",
    "train_lstm": "method",
    "translate_text": "translation.translator",
    "word_similarity": "evaluation.similarity",
    "write_dictionary": "dictionary.output",
    "write_report": "report.page",
    "write_review_sheet": "review.sheet",
    "write_vectors": "io.vector_files",
}
__all__ = sorted(_MODULE_OF)

# Page faults on large tensors take a tenth of the count stages. NumPy asks for huge pages by
# itself; torch reads this at its first tensor, and warns if the kernel has none.
if os.access("/sys/kernel/mm/transparent_hugepage", os.F_OK):
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
