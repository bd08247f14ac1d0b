import numpy as np
import pytest

from mlm_clwe.corpus.known_pairs import certain_pairs, list_unused, match_with_hub, words_to_keep
from mlm_clwe.embeddings import Embeddings
from mlm_clwe.io.lexicon import Lexicon

ENGLISH = ["the", "to", "you", "he", "she", "love", "read", "know", "man", "old", "course", "of"]
OTHER = ["na", "wewe", "yeye", "soma", "jua", "kupenda", "anapenda", "mzee", "hakika"]
LANGUAGES = [
    Embeddings(name, words, np.ones((len(words), 1)))
    for name, words in (("en", ENGLISH), ("xx", OTHER))
]
LEXICON = Lexicon(
    [
        ("to love", "-penda"),
        ("To read", "-soma"),
        ("to know", "-jua"),  # too short to tell from the word `jua`
        ("you (sg)", "Wewe!"),
        ("he/she", "yeye"),
        ("of course", "hakika"),
        ("very old man", "mzee"),
        ("the", "na"),
    ],
    chances={("the", "na"): 0.6},
)


def test_entries_teach_through_the_words_that_the_corpus_has(tmp_path, caplog):
    ids = match_with_hub({"xx": LEXICON}, LANGUAGES)["xx"]
    assert {ENGLISH[a]: OTHER[b] for a, b in ids} == {
        "love": "kupenda",
        "read": "soma",
        "you": "wewe",
        "he": "yeye",
        "she": "yeye",
        "course": "hakika",
        "the": "na",
    }
    list_unused({"xx": LEXICON}, LANGUAGES, tmp_path)
    listed = (tmp_path / "unused-pairs.xx.tsv").read_text().splitlines()
    assert listed[1:] == ["to know\t'-jua\txx", "very old man\tmzee\ten"]
    assert "2 of 8 pairs teach nothing" in caplog.text


def test_no_guess_becomes_an_answer():
    assert dict(certain_pairs(LEXICON, LANGUAGES, "xx")) == {
        "love": "penda",
        "read": "soma",
        "know": "-jua",
        "you": "wewe",
        "he": "yeye",
        "she": "yeye",
        "of course": "hakika",
        "very old man": "mzee",
    }


@pytest.mark.parametrize(("language", "word"), [("en", "love"), ("en", "you"), ("xx", "soma")])
def test_a_rare_word_is_kept_whatever_its_entry(language, word):
    assert word in words_to_keep({"xx": LEXICON}, ["en", "xx"])[language]
