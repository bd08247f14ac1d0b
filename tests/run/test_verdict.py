from dataclasses import replace

import numpy as np
import pytest
import torch

from mlm_clwe.corpus.prepare import prepare_corpora
from mlm_clwe.corpus.settings import CorpusSettings
from mlm_clwe.corpus.synthetic import generate_languages
from mlm_clwe.embeddings import Embeddings
from mlm_clwe.run import advice, usage
from mlm_clwe.run.verdict import judge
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


def judged(spaces, corpora=None):
    return judge(spaces, corpora, torch.device("cpu"))[0]


def verdict(spaces, corpora=None):
    return judged(spaces, corpora)["verdict"]


def shuffled(corpus):
    return replace(corpus, tokens=np.random.default_rng(0).permutation(corpus.tokens))


def partly_wrong(languages, right):
    """The planted pairs, of which only every `right`th is left as it is."""
    first, second = (np.array(languages.words[name]) for name in ("aa", "bb"))
    moved = np.flatnonzero(np.arange(len(first)) % right)
    second[moved] = np.random.default_rng(1).permutation(second[moved])
    return list(zip(first.tolist(), second.tolist(), strict=True))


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
    pair = judged(
        spaces_of(corpora, partly_wrong(languages, 99)), [corpora[0], shuffled(corpora[1])]
    )
    assert (pair["verdict"], pair["step"]) == ("failed", "cleaner text")
    assert "no bb words go together" in pair["advice"]


def test_the_estimate_falls_as_more_pairs_are_wrong(languages, corpora):
    pairs = [judged(spaces_of(corpora, partly_wrong(languages, n)), corpora) for n in (1, 2, 99)]
    whole, half, none = (pair["accuracy"] for pair in pairs)
    assert whole > half + 20 and half > none + 5
    low, high = pairs[1]["accuracy_range"]
    assert low < half < high
    assert (
        f"about {half}% of common words are right (probably {low} to {high}%)" in pairs[1]["reason"]
    )


@pytest.mark.parametrize("shared", ["words", "numbers"])
def test_what_both_texts_share_to_the_letter_does_not_count(languages, corpora, shared):
    """Every second pair is right, but it is one string in both texts."""
    pairs = partly_wrong(languages, 2)
    assert verdict(spaces_of(corpora, pairs), corpora) != "failed"
    names = {
        word: pair[0] if shared == "words" else str(number)
        for number, pair in enumerate(pairs[::2])
        for word in pair
    }
    texts = [replace(each, words=[names.get(w, w) for w in each.words]) for each in corpora]
    pair = judged(spaces_of(texts, [[names.get(w, w) for w in both] for both in pairs]), texts)
    assert (pair["verdict"], pair["step"]) == ("failed", "cleaner text")


def test_one_vocabulary_twice_cannot_be_tested():
    english, _ = planted_spaces()
    pair = judged([english, replace(english, language="de")])
    assert pair["verdict"] == "failed" and "share" in pair["reason"]


def test_the_step_follows_the_size_of_the_text_and_the_accuracy(languages, corpora, monkeypatch):
    good, poor = (spaces_of(corpora, partly_wrong(languages, n)) for n in (1, 99))
    assert judged(poor, corpora)["step"] == "more text"
    monkeypatch.setattr(advice, "SMALL_TEXT", 1000)
    assert judged(poor, corpora)["step"] == "parallel lines"
    assert judged(good, corpora)["step"] == "more text"
    parallel = [replace(corpus, parallel=corpus) for corpus in corpora]
    assert judged(poor, parallel)["step"] == judged(poor)["step"] == "known pairs"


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
    pair = judged(spaces)
    assert pair["evidence"]["neighbours"] > 50
    assert pair["verdict"] != "aligned"
