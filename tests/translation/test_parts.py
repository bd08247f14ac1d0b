from itertools import permutations

import numpy as np
import pytest

from mlm_clwe.corpus.corpus import Vocabulary
from mlm_clwe.tensors import Sparse
from mlm_clwe.text.policy import TextPolicy
from mlm_clwe.translation.compounds import split_compound
from mlm_clwe.translation.decoder import Decoder, in_pieces
from mlm_clwe.translation.ngram_model import estimate, score_phrases
from mlm_clwe.translation.phrases import Bitext, extract, single
from mlm_clwe.translation.search import DISCONTINUOUS, MAX_WORDS, MONOTONE, SWAP
from mlm_clwe.translation.seed import length_ratio
from mlm_clwe.translation.settings import TranslationSettings
from mlm_clwe.translation.spacing import join_words
from mlm_clwe.translation.table import word_table

WORDS = 6


def corpus(*lines):
    sentences = [line.split() for line in lines]
    words, counts = np.unique(sum(sentences, []), return_counts=True)
    return Vocabulary("xx", words.tolist(), counts, len(words)).encode(sentences)


@pytest.fixture(scope="module")
def model():
    rng = np.random.default_rng(0)
    tokens = rng.geometric(0.5, 400).cumsum() % WORDS
    return estimate(tokens, np.arange(0, 401, 5), WORDS, order=3)


def log_chance(model, words):
    """Of words that may hold the ids of a sentence's edges."""
    return score_phrases(model._replace(unknown=WORDS + 2), np.array([words], np.int32))[0]


@pytest.mark.parametrize("context", [[], [WORDS + 2], [0, 1], [3, 3, 2], [WORDS]])
def test_the_next_words_chances_add_up_to_one(model, context):
    chances = [np.exp(log_chance(model, [*context, word])) for word in range(WORDS + 2)]
    assert sum(chances) == pytest.approx(np.exp(log_chance(model, context or [-1])), rel=1e-5)


def test_a_wide_beam_finds_the_best_of_all_orders(model):
    settings = TranslationSettings(reordering_weight=0, lm_weight=0.5, distortion_weight=0.1)
    words, text = np.arange(WORDS), corpus("a b c d e f")
    table = word_table(words, single(words), np.ones(WORDS), np.ones(WORDS))

    def score(source, order):
        jumps = abs(np.r_[order, len(order)] - np.r_[-1, order] - 1).sum()
        return 0.5 * log_chance(model, [WORDS + 2, *source[list(order)], WORDS + 1]) - 0.1 * jumps

    for line in ("f e d c b", "a c b e d", "d a f b c"):
        given = text.encode([line.split()])
        (found,) = Decoder(table, model, 0.0, settings).translate(given, beam=200)
        best = max(permutations(range(5)), key=lambda order: score(given.tokens, order))
        assert found.tolist() == given.tokens[list(best)].tolist() != given.tokens.tolist()


def test_phrase_pairs_are_closed_under_their_links():
    sides = corpus("a red car", "go"), corpus("une voiture de rouge", "va")
    spans = extract(Bitext(sides, np.array([[0, 1, 2, 3], [0, 3, 1, 4]])))
    found = {
        tuple(
            " ".join(side.words[word] for word in side.tokens[start:end])
            for side, start, end in zip(sides, starts, ends, strict=True)
        ): tuple(turns)
        for starts, ends, turns in zip(*(each.T for each in spans), strict=True)
    }
    assert found == {
        ("a", "une"): (MONOTONE, DISCONTINUOUS),
        ("red", "rouge"): (SWAP, DISCONTINUOUS),
        ("red", "de rouge"): (SWAP, DISCONTINUOUS),
        ("car", "voiture"): (DISCONTINUOUS, SWAP),
        ("car", "voiture de"): (DISCONTINUOUS, SWAP),
        ("red car", "voiture de rouge"): (MONOTONE, MONOTONE),
        ("a red car", "une voiture de rouge"): (MONOTONE, MONOTONE),
        ("go", "va"): (MONOTONE, MONOTONE),
    }


def test_a_long_line_is_cut_at_punctuation_if_it_has_any():
    text = in_pieces(corpus("a " * 40 + ", " + "b " * 100, "", "c"))
    assert np.diff(text.offsets).tolist() == [41, MAX_WORDS, 100 - MAX_WORDS, 1]


def test_paragraphs_beside_sentences_do_not_make_translations_long():
    seed, sentences = Sparse(np.eye(3)), corpus(*["a b c"] * 10)
    assert length_ratio(seed, sentences, sentences) == 1
    assert length_ratio(seed, sentences, corpus("x y z " * 10)) < 1.2


def test_only_a_rare_word_is_cut_into_common_ones():
    counts = {"winter": 9, "jacken": 5, "arbeit": 7, "handball": 5, "hand": 9, "ball": 9}
    assert split_compound("winterjacken", counts) == ["winter", "jacken"]
    assert split_compound("arbeitsjacken", counts) == ["arbeit", "jacken"]
    assert split_compound("handball", counts) == ["handball"]
    assert split_compound("wintermantel", counts) == ["wintermantel"]


@pytest.mark.parametrize(
    ("language", "line"),
    [
        ("fr", 'L\'homme (en t-shirt) dit "oui", à 3,5 m. Il part.'),
        ("tr", "İyi mi? Irmak."),
        ("hi", "वह आया।"),
    ],
)
def test_words_are_joined_as_they_are_written(language, line):
    policy = TextPolicy(language)
    assert join_words(policy.tokenise(line), policy) == line
