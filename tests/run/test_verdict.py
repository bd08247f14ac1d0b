from dataclasses import replace

import numpy as np
import pytest
import torch

from mlm_clwe.corpus.prepare import prepare_corpora
from mlm_clwe.corpus.settings import CorpusSettings
from mlm_clwe.corpus.synthetic import generate_languages
from mlm_clwe.embeddings import Embeddings
from mlm_clwe.run import usage
from mlm_clwe.run.evidence import Evidence
from mlm_clwe.run.verdict import decide, judge
from tests.run.spaces import planted_spaces, write_run


@pytest.fixture(scope="module")
def languages():
    return generate_languages(words=150, sentences=2500)


@pytest.fixture(scope="module")
def corpora(languages, tmp_path_factory):
    folder = tmp_path_factory.mktemp("text")
    return prepare_corpora(languages.write(folder), CorpusSettings(workers=1), folder / "tokens")


def spaces_of(corpora, pairs):
    """The two words of a pair get one vector: a perfect cosine, be the pair right or wrong."""
    rng, spaces = np.random.default_rng(0), []
    meanings = rng.normal(size=(len(pairs), 32))
    for side, corpus in enumerate(corpora):
        of = {pair[side]: vector for pair, vector in zip(pairs, meanings, strict=True)}
        words = [word for word in corpus.vocabulary if word in of]
        spaces.append(Embeddings(corpus.language, words, np.array([of[word] for word in words])))
    return spaces


def verdict(spaces, corpora=None):
    return judge(spaces, corpora, torch.device("cpu"))[0]["verdict"]


def test_the_true_lexicon_is_aligned_also_on_a_sample(languages, corpora, monkeypatch):
    spaces = spaces_of(corpora, languages.pairs("aa", "bb"))
    assert verdict(spaces, corpora) == "aligned"
    monkeypatch.setattr(usage, "MAX_TOKENS", 20_000)
    assert verdict(spaces, corpora) == "aligned"


def test_a_wrong_lexicon_fails_despite_perfect_cosines(languages, corpora):
    wrong = np.random.default_rng(1).permutation(languages.words["bb"]).tolist()
    pairs = list(zip(languages.words["aa"], wrong, strict=True))
    assert verdict(spaces_of(corpora, pairs), corpora) == "failed"


def test_pairing_by_frequency_alone_is_not_aligned(languages, corpora):
    first, second = languages.words["aa"], languages.words["bb"]
    pairs = list(zip(first, second[1:], strict=False))
    assert verdict(spaces_of(corpora, pairs), corpora) != "aligned"


def test_shuffled_text_fails(languages, corpora):
    shuffled = replace(corpora[1], tokens=np.random.default_rng(0).permutation(corpora[1].tokens))
    spaces = spaces_of(corpora, languages.pairs("aa", "bb"))
    assert verdict(spaces, [corpora[0], shuffled]) == "failed"


def test_vectors_alone_are_judged_and_the_worst_pair_counts(tmp_path, caplog):
    english, german = planted_spaces()
    unrelated = np.random.default_rng(1).normal(size=german.matrix.shape)
    with caplog.at_level("INFO"):
        run = write_run(tmp_path, [english, german, Embeddings("fr", german.words, unrelated)])
    assert [pair["verdict"] for pair in run.summary["pairs"]] == ["aligned", "failed"]
    assert run.pair("de", "fr") == run.pair("en", "fr")
    assert run.verdict == "failed"
    assert "--dictionary" in run.pair("fr", "en")["advice"]
    assert "en-fr failed: " in caplog.text
    assert (tmp_path / "vectors" / "fr.vec").is_file()


def test_thin_evidence_must_be_stronger():
    middling = Evidence(5000, 500, associations=20, frequencies=5, lengths=35, habits=35)
    assert decide(middling)[0] == "aligned"
    assert decide(middling._replace(words=200))[0] == "uncertain"
    assert decide(middling._replace(words=200, associations=50))[0] == "aligned"


def test_like_neighbours_alone_do_not_make_vectors_aligned():
    """As in a failed run's vector files: the spaces agree, but on a lexicon of unrelated words."""
    rng = np.random.default_rng(0)
    meanings = rng.normal(size=(1000, 32))
    spaces = [
        Embeddings(
            language,
            [f"{row:03}".ljust(rng.integers(3, 12), "a") for row in range(len(meanings))],
            rng.permutation(meanings) + 0.3 * rng.normal(size=meanings.shape),
        )
        for language in ("en", "de")
    ]
    (pair,) = judge(spaces, None, torch.device("cpu"))
    assert pair["evidence"]["associations"] > 50
    assert pair["verdict"] != "aligned"
