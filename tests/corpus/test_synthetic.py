import numpy as np

from mlm_clwe.corpus.synthetic import generate_languages
from mlm_clwe.embeddings import unit_rows
from mlm_clwe.text.policy import TextPolicy


def hidden_sentences(generated, language):
    """Sentences as positions in the planted dictionary, without punctuation."""
    position = {word: i for i, word in enumerate(generated.words[language])}
    return [
        [position[word] for word in TextPolicy().tokenise(line) if word.isalpha()]
        for line in generated.sentences[language]
    ]


def test_one_seed_gives_one_result():
    first, again, other = (generate_languages(sentences=20, seed=seed) for seed in (1, 1, 2))
    assert first == again
    assert first.sentences != other.sentences


def test_spellings_differ_and_a_minority_are_cognates():
    generated = generate_languages(["aa", "bb", "cc"], words=200, sentences=1)
    assert len({word for words in generated.words.values() for word in words}) == 600
    assert 35 <= sum(b[:-1] == a for a, b in generated.pairs("aa", "cc")) <= 40


def test_the_texts_are_not_translations_yet_contexts_identify_the_words():
    generated = generate_languages()
    texts = [hidden_sentences(generated, language) for language in ("aa", "bb")]
    assert sum(sorted(a) == sorted(b) for a, b in zip(*texts, strict=True)) < 5
    profiles = np.zeros((2, 100, 100))
    for profile, text in zip(profiles, texts, strict=True):
        for sentence in text:
            for distance in (1, 2, 3):
                np.add.at(profile, (sentence[distance:], sentence[:-distance]), 1)
    first, second = (unit_rows(np.sqrt(profile + profile.T)) for profile in profiles)
    assert np.mean((first @ second.T).argmax(axis=1) == np.arange(100)) > 0.7
