from string import ascii_lowercase

import numpy as np
import torch
from scipy import sparse

from mlm_clwe.anchors.links import Links, soft_matches
from mlm_clwe.anchors.profiles import count_contexts
from mlm_clwe.anchors.relatives import find_relatives
from mlm_clwe.anchors.settings import AnchorSettings
from mlm_clwe.anchors.shared_space import correlate
from mlm_clwe.anchors.spelling import foreign_letters, learn_letters, skeletons
from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.tensors import add_products, principal_axes

SETTINGS = AnchorSettings()


def counts_of(corpus, **settings):
    return {name: table for name, table, _ in count_contexts(corpus, AnchorSettings(**settings))}


def corpus_of(*sentences):
    tokens = np.concatenate(sentences).astype(np.int32)
    offsets = np.cumsum([0, *map(len, sentences)])
    return Corpus("aa", ["a", "b", "c"], np.bincount(tokens)[:3], 3, tokens, offsets)


def test_counts_stay_inside_sentences_and_skip_unknown_words():
    counts = counts_of(corpus_of([0, 1, 3, 3, 2], [0, 2]), max_tokens=100)
    assert counts["right1"].toarray().tolist() == [[0, 1, 1], [0, 0, 0], [0, 0, 0]]
    assert counts["left1"].toarray().tolist() == [[0, 0, 0], [1, 0, 0], [1, 0, 0]]
    assert counts["near"].toarray().tolist() == [[0, 1, 1], [1, 0, 1], [1, 1, 0]]
    assert counts["window"].toarray().tolist() == [[0, 1, 2], [1, 0, 1], [2, 1, 0]]


def test_a_large_corpus_is_sampled_from_end_to_end():
    counts = counts_of(corpus_of(*[[0, 1]] * 1000, *[[0, 2]] * 1000), max_tokens=400)
    first_half, second_half = counts["right1"].toarray()[0, 1:]
    assert 95 <= first_half <= 100
    assert 95 <= second_half <= 100


def test_relatives_are_forms_of_one_word_and_never_numbers():
    words = ["koira", "talo", "19900", "koiran", "19901", "talossa"]
    relatives = find_relatives(words, 5, SETTINGS).tocoo()
    found = {(words[a], words[b]) for a, b in zip(relatives.row, relatives.col, strict=True)}
    assert found == {("koira", "koiran"), ("koiran", "koira"), ("talossa", "talo")}


def test_letters_are_learnt_from_mostly_wrong_pairs():
    rng = np.random.default_rng(0)
    cipher = {ord(letter): chr(0x430 + n) for n, letter in enumerate(ascii_lowercase)}
    ours = ["".join(rng.choice(list(ascii_lowercase), 6)) for _ in range(1500)]
    theirs = [word.translate(cipher) for word in ours[:300] + ours[:299:-1]]
    pairs = [(a, b, 1.0) for a, b in zip(ours, theirs, strict=True)]
    letters = learn_letters(pairs, foreign_letters(ours, theirs), {})
    assert ascii_lowercase.translate(cipher).translate(letters) == ascii_lowercase
    assert foreign_letters(ours, ours[:100]) == set()


def test_skeletons_drop_accents_but_never_a_whole_word():
    assert skeletons(["hôtel", "\u0301"]) == ["hotel", "\u0301"]


def test_a_sure_pair_takes_its_column_from_other_rows():
    links = soft_matches(torch.tensor([[0.9, 0.1], [0.55, 0.5]]), SETTINGS)
    assert links.where(links.weights > 0.5).pairs.tolist() == [[0, 0], [1, 1]]


def test_flat_scores_still_give_links():
    assert len(soft_matches(torch.zeros(100, 100), SETTINGS).pairs) > 0


def test_correlate_undoes_linear_maps_for_unpaired_words():
    torch.manual_seed(0)
    hub = torch.randn(300, 10)
    spaces = [hub, hub @ torch.randn(10, 14), hub @ torch.randn(10, 12)]
    links = Links.certain(np.arange(100)[:, None].repeat(2, axis=1))
    _, second, third = correlate(spaces, [links, links], SETTINGS)
    assert (second @ third.T).argmax(1).tolist() == list(range(300))


def test_sparse_products_and_axes_equal_the_dense_ones():
    rng = np.random.default_rng(0)
    left, right = (
        sparse.csr_array(rng.random((rows, 9), np.float32).round()) for rows in (20, 150)
    )
    scores = torch.ones(20, 150)
    add_products(scores, left, right, 0.5)
    np.testing.assert_allclose(scores, 1 + 0.5 * (left @ right.T).toarray())
    _, values = principal_axes(right, 4, torch.device("cpu"))
    np.testing.assert_allclose(values, np.linalg.svdvals(right.toarray())[:4], rtol=1e-3)
