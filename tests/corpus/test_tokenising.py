import logging
import random
import subprocess
import sys
import unicodedata
from itertools import chain

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlm_clwe.corpus import reading
from mlm_clwe.corpus.cache import load_corpora, load_corpus
from mlm_clwe.corpus.reading import Block
from mlm_clwe.corpus.segmenter import choose_policy
from mlm_clwe.corpus.tokenising import tokenise_block
from mlm_clwe.text.policy import TextPolicy
from tests.corpus.helpers import LINES, TEXT, content_of, prepare_text, sentences_of, write
from tests.text.test_policy import awkward_text, policies

UNSPACED_WORDS = {
    "zh": "我们 他们 今天 明天 学校 老师 学生 喜欢 朋友 电脑 工作 音乐 "
    "北京 医院 咖啡 吃饭 睡觉 漂亮 高兴 已经 因为 所以 非常 时间",
    "ja": "わたし あなた 今日 明治 学校 先生 ねこ いぬ 電車 音楽 東京 病院 "
    "コーヒー テレビ さくら ゆっくり 時間 仕事 料理 家族 映画 天気 パン そして",
    "th": "ฉัน เธอ วันนี้ พรุ่ง โรงเรียน ครู แมว หมา รถไฟ เพลง เมือง กาแฟ "
    "กิน นอน สวย ดีใจ แล้ว เพราะ มาก เวลา น้ำ บ้าน ข้าว ตลาด",
}


def sentences_in(lines, policy):
    block = tokenise_block(Block(lines, 1.0), policy)
    parts = np.split(block.tokens, np.cumsum(block.lengths))[:-1]
    return [[block.words[i] for i in part] for part in parts]


def word_salad(language):
    rng = random.Random(0)
    return [rng.choices(UNSPACED_WORDS[language].split(), k=8) for _ in range(500)]


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(policies, st.lists(awkward_text, max_size=4), st.sampled_from([1, 70]))
def test_a_corpus_has_the_words_of_the_policy_in_bounded_sentences(policy, lines, repeats):
    lines = [line * repeats for line in lines]
    sentences = sentences_in(lines, policy)
    assert list(chain(*sentences)) == [word for line in lines for word in policy.tokenise(line)]
    assert all(1 <= len(sentence) <= 100 for sentence in sentences)


def test_a_document_on_one_line_gives_its_sentences(tmp_path):
    document = prepare_text(" ".join(LINES), tmp_path / "document")
    assert content_of(document) == content_of(prepare_text(TEXT, tmp_path / "lines"))


def test_sentences_end_after_quotes_and_not_at_decimals_or_initials():
    sentence = 'Dr. Who said "it is 3.5 km."'
    assert (
        sentences_in([f"{sentence} " * 20], TextPolicy()) == [TextPolicy().tokenise(sentence)] * 20
    )


def test_a_short_line_is_one_sentence_and_an_endless_one_is_cut_evenly():
    lines = ["It rains all day. We stay at home.", "word " * 210]
    assert [len(sentence) for sentence in sentences_in(lines, TextPolicy())] == [10, 70, 70, 70]


def test_a_line_longer_than_a_block_loses_no_word(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MAX_UNBROKEN_CHARACTERS", 333)
    corpus = prepare_text(" ".join(LINES), tmp_path)
    assert list(chain(*sentences_of(corpus))) == TextPolicy().tokenise(TEXT)


def test_block_size_and_workers_change_nothing_even_without_a_main_guard(tmp_path):
    expected = content_of(prepare_text(TEXT, tmp_path))
    script = """
import sys
from mlm_clwe.corpus import reading
from mlm_clwe.corpus.prepare import CorpusSettings, prepare_corpora
prepare_corpora({"aa": "text.txt"}, CorpusSettings(workers=2), "small")
print("loky" in sys.modules)
reading.BLOCK_CHARACTERS = 300
prepare_corpora({"aa": "text.txt"}, CorpusSettings(workers=2), "parallel")
print("loky" in sys.modules)
"""
    command = [sys.executable, write(tmp_path / "script.py", script)]
    assert subprocess.check_output(command, cwd=tmp_path).split() == [b"False", b"True"]
    assert content_of(load_corpora(tmp_path / "parallel")[0]) == expected


@pytest.mark.parametrize("language", UNSPACED_WORDS)
def test_text_without_spaces_is_segmented_and_the_run_says_so(tmp_path, caplog, language):
    lines = ["".join(words) + "iPhone15kʷʰa⁵⁵。" for words in word_salad(language)]
    with caplog.at_level(logging.INFO, "mlm_clwe"):
        corpus = prepare_text("".join(lines), tmp_path, language=language)
    assert "segmented with sentencepiece" in caplog.text
    policy = load_corpus(tmp_path / "tokens" / language).policy
    sentences = sentences_of(corpus)
    assert sentences == [policy.tokenise(line) for line in lines]
    assert ["".join(sentence) for sentence in sentences] == [line.lower() for line in lines]
    assert {*UNSPACED_WORDS[language].split(), "iphone15kʷʰa⁵⁵"} <= set(corpus.vocabulary)
    assert not any(unicodedata.category(word[0]) == "Mn" for word in corpus.words)


def test_a_particle_is_not_joined_to_the_words_beside_it(tmp_path):
    sentences = [[each for word in words for each in (word, "的")] for words in word_salad("zh")]
    for words in sentences:
        del words[3::4]
    corpus = prepare_text("\n".join(map("".join, sentences)), tmp_path, language="zh")
    assert sentences_of(corpus) == sentences


@pytest.mark.parametrize("text", ["猫", "猫猫猫猫猫猫猫猫", "我们今天去学校", "no such script"])
def test_hardly_any_unspaced_text_still_gives_a_segmenter_that_loses_nothing(text):
    policy = choose_policy("zh", {"tokeniser": "sentencepiece", "letters": ""}, text)
    assert "".join(policy.tokenise(f"{text}狗")) == f"{text}狗".replace(" ", "")


@pytest.mark.parametrize("language", UNSPACED_WORDS)
def test_text_that_is_already_segmented_keeps_its_words(tmp_path, language):
    sentences = word_salad(language)
    corpus = prepare_text("\n".join(map(" ".join, sentences)), tmp_path, language=language)
    assert sentences_of(corpus) == sentences
    assert not load_corpus(tmp_path / "tokens" / language).policy.segmenter


def test_a_stray_chinese_sentence_never_becomes_one_word(tmp_path):
    corpus = prepare_text(TEXT + "我们今天去学校看朋友\n", tmp_path)
    assert sentences_of(corpus)[-1] == list("我们今天去学校看朋友")


@pytest.mark.parametrize(
    ("options", "line", "expected"),
    [
        ({"tokeniser": "whitespace"}, "UNK <unk> <s> ni-ku =ka", "unk <unk> <s> ni-ku =ka"),
        ({"keep_lines": "all"}, "UNK <unk> l'homme", "unk < unk > l ' homme"),
        ({"letters": {"aa": "'"}}, "Hawai'i, 'āina", "hawai'i , 'āina"),
        ({"language": "tr"}, "IŞIK İÇİN", "ışık için"),
    ],
)
def test_the_policy_reaches_the_vocabulary(tmp_path, options, line, expected):
    corpus = prepare_text(TEXT + f"{line}\n", tmp_path, min_count=1, **options)
    assert sentences_of(corpus)[-1] == expected.split()
    assert set(expected.split()) <= set(corpus.vocabulary)
