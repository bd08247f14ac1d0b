import json
from collections import Counter
from itertools import chain

import numpy as np
import pytest

from mlm_clwe.corpus import vocabulary
from mlm_clwe.corpus.cache import load_corpora
from mlm_clwe.corpus.prepare import check_sources, check_unchanged, prepare_corpora
from mlm_clwe.corpus.settings import CorpusSettings
from mlm_clwe.errors import ClweError
from mlm_clwe.text.policy import TextPolicy
from tests.corpus.helpers import LINES, TEXT, content_of, prepare, prepare_text, sentences_of, write

COUNTS = Counter(TextPolicy().tokenise(TEXT))
RANKED = [word for word, _ in COUNTS.most_common()]


def test_ids_follow_frequency_and_spell_the_text(tmp_path):
    corpus = prepare_text(TEXT, tmp_path)
    assert list(zip(corpus.words, corpus.counts, strict=True)) == COUNTS.most_common()
    assert corpus.vocabulary == [word for word in RANKED if COUNTS[word] >= 5]
    assert sentences_of(corpus) == [TextPolicy().tokenise(line) for line in LINES]
    assert isinstance(corpus.tokens, np.memmap)
    assert (corpus.tokens.dtype, corpus.offsets.dtype) == (np.int32, np.int64)


def test_each_language_has_its_own_limits(tmp_path):
    sources = dict.fromkeys(["no", "to", "pt-BR", "zh_Hans"], write(tmp_path / "a.txt", TEXT))
    settings = CorpusSettings(
        min_count={"default": 1, "to": 20}, max_vocab={"pt-BR": 25}, keep_lines="all"
    )
    prepare_corpora(sources, settings, tmp_path / "tokens")
    sizes = [len(COUNTS), sum(count >= 20 for count in COUNTS.values()), 25, len(COUNTS)]
    corpora = load_corpora(tmp_path / "tokens")
    assert [(c.language, c.size) for c in corpora] == list(zip(sources, sizes, strict=True))
    assert [e.vocabulary for e in check_sources(sources, settings).values()] == sizes


def test_a_setting_for_an_absent_language_is_refused():
    with pytest.raises(ClweError, match="min_count is set for ger, but the languages are de"):
        check_sources({"de": __file__}, CorpusSettings(min_count={"ger": 2}))


def test_kept_words_join_the_vocabulary_however_rare(tmp_path):
    keep = {"aa": ["Hapax", "absent", RANKED[0]]}
    corpus = prepare_text(TEXT + "hapax\n", tmp_path, keep=keep, max_vocab=30)
    assert corpus.vocabulary == [*RANKED[:30], "hapax"]
    assert np.array_equal(np.bincount(corpus.tokens), corpus.counts)


def test_overlong_and_unlisted_words_share_the_last_id(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(vocabulary, "MAX_RARE_WORDS", 4)
    text = TEXT + f"{'x' * 101}\n" * 500
    corpus = prepare_text(text, tmp_path, max_vocab=30, keep_lines="all")
    assert corpus.words == RANKED[:34]
    expected = [word if word in corpus.words else None for word in TextPolicy().tokenise(text)]
    assert list(chain(*sentences_of(corpus))) == expected
    assert "500 tokens are longer than the limit of 100 characters" in caplog.text


def test_the_cache_is_keyed_by_content_and_settings(tmp_path):
    def rebuilds(path, **options):
        marker = write(tmp_path / "tokens/aa/marker", "")
        prepare(path, tmp_path, **options)
        return not marker.exists()

    prepare_text(TEXT, tmp_path)
    moved = write(tmp_path / "moved.txt", TEXT)
    assert not rebuilds(moved, workers=1, min_count={"aa": 5})
    assert rebuilds(write(moved, TEXT.replace(".", "!", 1)))
    assert rebuilds(moved, min_count=4)
    assert rebuilds(moved, min_count=4, keep={"aa": ["word"]})


def test_a_resume_refuses_changes_by_name(tmp_path):
    path, folder = write(tmp_path / "text.txt", TEXT), tmp_path / "tokens"
    prepare(path, tmp_path)
    check_unchanged({"aa": path}, CorpusSettings(workers=3), folder)
    with pytest.raises(ClweError, match="aa was prepared with min_count 5, not 2"):
        check_unchanged({"aa": path}, CorpusSettings(min_count=2), folder)
    with pytest.raises(ClweError, match="prepared for aa, not aa, bb"):
        check_unchanged({"aa": path, "bb": __file__}, CorpusSettings(), folder)
    with pytest.raises(ClweError, match="text.txt: the aa corpus has changed"):
        check_unchanged({"aa": write(path, TEXT + "more")}, CorpusSettings(), folder)


@pytest.mark.parametrize(
    "name", ["tokens.bin", "offsets.bin", "counts.bin", "words.txt", "corpus.json"]
)
def test_a_damaged_cache_is_refused_and_can_be_rebuilt(tmp_path, name):
    expected = content_of(prepare_text(TEXT, tmp_path))
    path = tmp_path / "tokens/aa" / name
    path.write_bytes(path.read_bytes()[:-24])
    with pytest.raises(ClweError, match=name):
        load_corpora(tmp_path / "tokens")
    assert content_of(prepare_text(TEXT, tmp_path)) == expected


def test_a_newer_format_is_refused_by_name(tmp_path):
    prepare_text(TEXT, tmp_path)
    write(tmp_path / "tokens/aa/corpus.json", json.dumps({"version": 99}))
    with pytest.raises(ClweError, match="format 99.*up to format 2"):
        load_corpora(tmp_path / "tokens")


def test_a_failure_keeps_the_earlier_tokens_and_leaves_no_debris(tmp_path):
    expected = content_of(prepare_text(TEXT, tmp_path))
    write(tmp_path / "tokens/.aa.killed.partial/tokens.bin", "left by a killed process")
    with pytest.raises(ClweError, match="too small"):
        prepare_text("Too short.", tmp_path)
    assert content_of(load_corpora(tmp_path / "tokens")[0]) == expected
    assert not list(tmp_path.rglob("*.partial"))


def test_a_folder_of_other_files_is_never_replaced(tmp_path):
    notes = write(tmp_path / "tokens/aa/notes.txt", "mine")
    with pytest.raises(ClweError, match="holds something other than prepared tokens"):
        prepare_text(TEXT, tmp_path)
    assert notes.read_text() == "mine"
