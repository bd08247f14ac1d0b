import numpy as np
import pytest

from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.corpus.synthetic import generate_languages
from mlm_clwe.embeddings import unit_rows
from mlm_clwe.errors import ClweError
from mlm_clwe.io.lexicon import Lexicon
from mlm_clwe.mapping.settings import VectorSettings
from mlm_clwe.mapping.text_vectors import vectors_from_text
from mlm_clwe.pipeline.align import align
from mlm_clwe.pipeline.apply import apply_alignment

LANGUAGES = generate_languages(words=60, sentences=3000)
PAIRS = LANGUAGES.pairs("aa", "bb")


def share_right(run, pairs):
    return np.mean([run.translate(source)[0].target == target for source, target in pairs])


def corpus_of(language, sentences, size):
    tokens = np.concatenate(sentences).astype(np.int32)
    offsets = np.cumsum([0, *map(len, sentences)])
    words = [f"{language}{chr(0x430 + n)}" for n in range(size)]
    return Corpus(language, words, np.bincount(tokens)[:size], size, tokens, offsets)


def topical_corpus(language, topics=20):
    """Words 2t and 2t + 1 stand only in sentences about topic t."""
    random = np.random.default_rng(0)
    sentences = 2 * random.integers(topics, size=(2000, 1)) + random.integers(2, size=(2000, 30))
    return corpus_of(language, sentences, 2 * topics)


def test_coocmap_translates_from_counts_alone(tmp_path, windows_folders):
    run = align(LANGUAGES.write(tmp_path), tmp_path / "run", "coocmap")
    assert share_right(run, PAIRS[:40]) > 0.9


def test_a_refusal_closes_and_removes_the_tokens(tmp_path, windows_folders):
    texts = LANGUAGES.write(tmp_path)
    with pytest.raises(ClweError, match="swapped"):
        align(texts, tmp_path / "run", text=True, dictionary=Lexicon(PAIRS).reversed())
    assert len(list(tmp_path.iterdir())) == len(texts)


def test_counts_stay_within_a_sentence_and_the_window():
    corpus = corpus_of("x", [[0, 1, 3, 2], [1, 1]], size=3)
    settings = VectorSettings("counts", dimensions=2, window=2)
    (counts,) = vectors_from_text([corpus], settings, {}, 0)
    np.testing.assert_allclose(counts.matrix**2, [[0, 1], [1, 2], [0, 1]], atol=1e-6)


@pytest.mark.parametrize("model", ["skipgram", "cbow", "fasttext"])
def test_each_model_learns_which_words_go_together(model):
    settings = VectorSettings(model, dimensions=16)
    rows = unit_rows(vectors_from_text([topical_corpus("x")], settings, {}, 0)[0].matrix)
    nearest = (rows @ rows.T - np.eye(40)).argmax(1)
    assert np.mean(nearest == np.arange(40) ^ 1) > 0.9


@pytest.mark.parametrize(("mixing", "shared"), [("joint", False), ("code-switched", True)])
def test_code_switching_joins_even_the_words_outside_the_dictionary(mixing, shared):
    corpora = [topical_corpus("x"), topical_corpus("y")]
    known = {"y": np.arange(0, 40, 2)[:, None].repeat(2, 1)}
    settings = VectorSettings("skipgram", mixing, dimensions=16)
    x, y = (unit_rows(v.matrix[1::2]) for v in vectors_from_text(corpora, settings, known, 0))
    right = np.mean((x @ y.T).argmax(1) == np.arange(20))
    assert right > 0.9 if shared else right < 0.3


def test_a_run_from_text_keeps_the_vectors_that_it_trained(tmp_path):
    options = {"dictionary": Lexicon(PAIRS), "settings": {"vectors.epochs": 2}}
    run = align(LANGUAGES.write(tmp_path), tmp_path / "run", "procrustes", text=True, **options)
    again = apply_alignment(run, "bb", tmp_path / "run/monolingual/bb.vec")
    np.testing.assert_allclose(again.matrix, run["bb"].matrix, atol=1e-6)
