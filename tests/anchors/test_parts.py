import numpy as np
import pytest
import torch
from scipy import sparse
from torch.nn.functional import normalize

from mlm_clwe.anchors.comparison import cca_maps
from mlm_clwe.anchors.links import Links, soft_matches
from mlm_clwe.anchors.profiles import Profiles
from mlm_clwe.anchors.relatives import find_relatives, markedness
from mlm_clwe.anchors.settings import AnchorSettings
from mlm_clwe.anchors.spelling import sound, unaccented
from mlm_clwe.anchors.transliteration import EditModel
from mlm_clwe.anchors.word_order import position_mixtures
from mlm_clwe.corpus.cooccurrence import burstiness, continuity, count_following, count_in_stretches
from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.tensors import principal_axes, times

SETTINGS = AnchorSettings()


def corpus_of(*sentences):
    tokens = np.concatenate(sentences).astype(np.int32)
    offsets = np.cumsum([0, *map(len, sentences)])
    return Corpus("aa", ["a", "b", "c"], np.bincount(tokens)[:3], 3, tokens, offsets)


def test_counts_stay_inside_sentences_and_skip_unknown_words():
    corpus = corpus_of([0, 1, 3, 3, 2], [0, 2])
    assert count_following(corpus, [1], 3).toarray().tolist() == [[0, 1, 1], [0, 0, 0], [0, 0, 0]]
    within_ten = count_following(corpus, range(1, 11), 3)
    assert within_ten.toarray().tolist() == [[0, 1, 2], [0, 0, 1], [0, 0, 0]]


def test_stretches_cross_sentences_and_count_a_pair_once():
    counts = count_in_stretches(corpus_of([0, 0], [1, 3], [3, 3, 3, 2]), 4).toarray()
    assert np.triu(counts, 1).tolist() == [[0, 1, 0], [0, 0, 0], [0, 0, 0]]


def test_a_word_in_one_place_is_bursty_and_one_that_is_spread_is_not():
    spread, _, clumped = burstiness(corpus_of(*[[0] + [1] * 9] * 20, [2] * 20), 22)
    assert spread < 0 < 1 < clumped


def test_running_text_is_told_from_shuffled_sentences():
    rng = np.random.default_rng(0)
    tokens = (np.arange(20_000) // 100 * 5 + rng.integers(20, size=20_000)) % 1000
    words, offsets = list(map(str, range(1000))), np.arange(2001) * 10
    corpus = Corpus("aa", words, np.bincount(tokens), 1000, tokens, offsets)
    shuffled = corpus.select(rng.permutation(2000))
    assert 0.7 < continuity(shuffled) < 1.4 < SETTINGS.stretch_continuity < continuity(corpus)


def test_a_large_corpus_is_sampled_from_end_to_end():
    sample = corpus_of(*[[0, 1]] * 1000, *[[0, 2]] * 1000).sample(400)
    assert np.bincount(sample.tokens).tolist() == [200, 100, 100]


def test_relatives_are_forms_of_one_word_and_never_numbers():
    words = ["koira", "talo", "19900", "koiran", "19901", "talossa"]
    relatives = find_relatives(words, 5, SETTINGS).tocoo()
    found = {(words[a], words[b]) for a, b in zip(relatives.row, relatives.col, strict=True)}
    assert found == {("koira", "koiran"), ("koiran", "koira"), ("talossa", "talo")}


def test_a_stem_is_found_inside_a_syllable_and_the_base_form_is_least_marked():
    words = ["하늘은", "하늘", "하느님", "바다", "간다", "가다"]
    relatives = find_relatives(words, len(words), SETTINGS)
    assert relatives[1, 2] > 0 == relatives[1, 3]
    assert markedness(words, np.zeros(len(words)), relatives, 0)[:3].argmin() == 1


def test_sounds_meet_across_scripts_and_a_mark_alone_stays_a_word():
    assert sound("david") == sound("давид") != sound("goliath")
    assert (unaccented("hôtel"), unaccented("\u0301"), sound("?")) == ("hotel", "\u0301", "?")


@pytest.mark.parametrize("change", [str.maketrans("rs", "lk"), str.maketrans("", "", "aeiou")])
def test_the_edit_model_learns_a_sound_change_or_a_script_without_vowels(change):
    rng = np.random.default_rng(0)
    ours = [
        "".join(rng.choice(list("rsmntd")) + rng.choice(list("aeiou")) for _ in range(4))
        for _ in range(200)
    ]
    model = EditModel(ours, [word.translate(change) for word in ours])
    seen, unseen = torch.arange(200)[:, None].repeat(1, 2).split(150)
    wrong = torch.stack([unseen[:, 0], unseen[:, 1].roll(1)], 1)
    before = model.log_odds(unseen).mean()
    for _ in range(3):
        model.update(seen, torch.ones(150))
    assert model.log_odds(unseen).mean() > before + 2
    assert model.log_odds(unseen).min() > 0 > model.log_odds(wrong).median()


def test_each_context_word_learns_its_own_side():
    """Context 0 stands on the same side in both languages, and context 1 on the other."""
    ours = torch.randn(4, 2, 300, generator=torch.Generator().manual_seed(0))
    theirs = torch.stack([ours[:, 0], ours[[1, 0, 3, 2], 1]], 1)
    words = Links.certain(np.arange(300)[:, None].repeat(2, axis=1))
    sides = (Profiles(None, each, None) for each in (ours, theirs))
    _, mixtures = position_mixtures(*sides, words.where(slice(2)), words)
    assert mixtures.argmax(2).tolist() == [[0, 1, 2, 3], [1, 0, 3, 2]]


def test_a_sure_pair_takes_its_column_from_other_rows():
    links = soft_matches(torch.tensor([[0.9, 0.1], [0.55, 0.5]]), SETTINGS)
    assert links.where(links.weights > 0.5).pairs.tolist() == [[0, 0], [1, 1]]


def test_flat_scores_still_give_links():
    assert len(soft_matches(torch.zeros(100, 100), SETTINGS).pairs) > 0


def test_cca_undoes_linear_maps_for_unpaired_words():
    torch.manual_seed(0)
    hub = torch.randn(300, 10)
    spaces = [hub, hub @ torch.randn(10, 14), hub @ torch.randn(10, 12)]
    links = Links.certain(np.arange(100)[:, None].repeat(2, axis=1))
    maps = cca_maps(spaces, [links, links], SETTINGS.ridge)
    _, second, third = (normalize(rows @ each) for rows, each in zip(spaces, maps, strict=True))
    assert (second @ third.T).argmax(1).tolist() == list(range(300))


def test_a_sparse_product_equals_the_dense_one():
    left = sparse.csr_array(np.random.default_rng(0).random((20, 9), np.float32).round())
    right = torch.randn(9, 5)
    np.testing.assert_allclose(times(left, right), left @ right.numpy(), atol=1e-6)


@pytest.mark.parametrize("width", [30, 3000])
def test_principal_axes_equal_the_singular_vectors_and_stop_at_the_rank(width):
    torch.manual_seed(0)
    matrix = torch.randn(100, 6) * torch.arange(1, 7) @ torch.randn(6, width)
    axes, values = principal_axes(matrix, 10)
    _, expected, directions = torch.linalg.svd(matrix, full_matrices=False)
    torch.testing.assert_close(values, expected[:6], rtol=1e-3, atol=0)
    torch.testing.assert_close((directions[:6] @ axes).abs(), torch.eye(6), atol=1e-2, rtol=0)
