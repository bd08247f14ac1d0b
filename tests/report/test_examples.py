import numpy as np

from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.report import examples
from mlm_clwe.report.examples import example_sentences


def test_examples_are_distinct_short_and_hold_the_word(monkeypatch):
    sentences = [[0, 1], [0, 1], [0] * 20 + [1] + [0] * 20, [0, 0, 1, 4, 1], [2]]
    tokens = np.concatenate(sentences)
    offsets = np.cumsum([0, *map(len, sentences)])
    corpus = Corpus("en", ["a", "dog", "cat", "emu"], np.bincount(tokens)[:4], 4, tokens, offsets)
    window = " ".join(["…", *"a" * 12, "dog", *"a" * 12, "…"])
    for chunk in (3, 1000):
        monkeypatch.setattr(examples, "_CHUNK", chunk)
        assert example_sentences(corpus, ["dog", "cat", "emu", "yak"], count=3) == {
            "dog": ["a a dog … dog", "a dog", window],
            "cat": ["cat"],
            "emu": [],
            "yak": [],
        }
