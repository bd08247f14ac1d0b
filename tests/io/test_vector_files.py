import bz2
import gzip
import lzma
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mlm_clwe.embeddings import Embeddings
from mlm_clwe.errors import ClweError
from mlm_clwe.io import vector_formats
from mlm_clwe.io.vector_files import SUFFIXES, language_of, read_vectors, write_vectors
from mlm_clwe.text.policy import TextPolicy

CLEAN = "3 2\nthe 0.5 -1\nété 1e-3 2.25\n2 3 4\n"
SAMPLE = Embeddings("xx", ["the", "été", "2"], np.array([[0.5, -1], [1e-3, 2.25], [3, 4]]))
quick = settings(max_examples=40, deadline=None, derandomize=True, database=None)


def read(folder, content, name="xx.vec", **options):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_vectors(folder / name, **options)


def written(folder, format):
    write_vectors(SAMPLE, folder / "written", format)
    return (folder / "written").read_bytes()


def assert_same(found, expected=SAMPLE):
    assert list(found.words) == list(expected.words)
    np.testing.assert_array_equal(found.matrix, expected.matrix)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.partition("\n")[2],
        CLEAN.replace("\n", " \n"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\n", "\n  "),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", "  "),
        CLEAN.replace("2.25", "+2.25").replace("1e", "1E"),
        CLEAN.rstrip(),
        "\ufeff" + CLEAN,
    ],
)
def test_text_as_people_save_it(tmp_path, content):
    found = read(tmp_path, content)
    assert_same(found)
    assert found.language == "xx"


@pytest.mark.parametrize("format", SUFFIXES)
@pytest.mark.parametrize(("suffix", "codec"), [(".gz", gzip), (".bz2", bz2), (".xz", lzma)])
def test_compressed(tmp_path, format, suffix, codec):
    content = codec.compress(written(tmp_path, format))
    assert_same(read(tmp_path, content, f"xx{SUFFIXES[format]}{suffix}"))


def test_other_encodings_must_be_named(tmp_path):
    with pytest.raises(ClweError, match="line 3.*--encoding"):
        read(tmp_path, CLEAN.encode("cp1252"))
    assert_same(read(tmp_path, CLEAN.encode("cp1252"), encoding="cp1252"))


@pytest.mark.parametrize("format", ["text", "binary"])
def test_gensim_reads_ours_and_we_read_gensims(tmp_path, format):
    from gensim.models import KeyedVectors

    path = tmp_path / f"xx{SUFFIXES[format]}"
    write_vectors(SAMPLE, path, format)
    loaded = KeyedVectors.load_word2vec_format(path, binary=format == "binary")
    assert_same(Embeddings("xx", loaded.index_to_key, loaded.vectors))
    loaded.save_word2vec_format(str(path), binary=format == "binary")
    assert_same(read_vectors(path))


@pytest.mark.parametrize("name", ["xx.vec", "xx.txt", "xx.BIN", "xx.npz"])
def test_the_name_decides_the_format_in_writing_as_in_reading(tmp_path, name):
    write_vectors(SAMPLE, tmp_path / name)
    assert_same(read_vectors(tmp_path / name))
    with pytest.raises(ClweError, match=".gz files cannot be written"):
        write_vectors(SAMPLE, tmp_path / f"{name}.gz")


def test_a_word_of_invisible_characters_does_not_become_empty(tmp_path):
    found = read(tmp_path, "\u200e 1 2\n\u200b 3 4\nA\u200b 5 6\n", policy=TextPolicy())
    assert found.words == ["\u200e", "\u200b", "a"]


def test_text_has_the_plain_layout_that_mapping_tools_expect(tmp_path):
    assert written(tmp_path, "text").decode() == "3 2\nthe 0.5 -1\nété 0.001 2.25\n2 3 4\n"


def test_odd_spaces_stay_inside_words(tmp_path):
    words = ["a\xa0b", "\u2009", "c\u2028d", "\x85", ". . .", "at name@example.com"]
    assert read(tmp_path, "".join(f"{word} 1 2\n" for word in words)).words == words


@pytest.mark.parametrize("format", ["text", "binary"])
def test_a_word_with_a_space_leaves_a_readable_file(tmp_path, format):
    path = tmp_path / f"xx{SUFFIXES[format]}"
    write_vectors(Embeddings("xx", ["route 66", "a\nb", ""], SAMPLE.matrix), path, format)
    assert_same(read_vectors(path), Embeddings("xx", ["route_66", "a_b", "_"], SAMPLE.matrix))


def test_the_first_duplicate_is_kept_and_the_rest_counted(tmp_path, caplog):
    content = "4 1\nÉté 1\nété 2\nb 3\nb 4\n"
    assert read(tmp_path, content).words == ["Été", "été", "b"]
    folded = read(tmp_path, content, policy=TextPolicy())
    assert_same(folded, Embeddings("xx", ["été", "b"], np.array([[1], [3]])))
    assert "dropped 2 repeated words" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no vectors"),
        ("0 300\n", "holds no vectors"),
        ("3 2\na 1 2\nb 3 4\n", "line 3: the header promises 3 rows, but there are 2;.* to 2"),
        ("1 2\na 1 2\nb 3 4\n", "line 3: the header promises 1 rows, but there are 2"),
        ("3 2\na 1 2\nb 3\nc 5 6\n", "line 3: 'b' has 1 numbers, not 2"),
        ("a 1 2\nb 3 4 5\n", "line 2: 'b' has 3 numbers, not 2"),
        ("a 1 2\nb 3 x\n", "line 2: 'x' is not a number"),
        ("2 2\na 0,5 1,5\nb 3 4\n", "line 2: '0,5' is not a number"),
        ("a 1 2\nbad nan 4\n", "'bad' holds NaN or infinity"),
        ("a 1 2\nbad -inf 4\n", "'bad' holds NaN or infinity"),
        ("a 1 2\nbad 1e99 4\n", "'bad' holds NaN or infinity"),
        ("just some prose\n", "line 1: .*a word and then its numbers"),
        ("1000000000 300\na 1\n", "claims 1,000,000,000 rows; the limit is 50,000,000"),
        ("1 1000000000\na 1\n", "more dimensions than the limit of 16,384"),
        pytest.param("a 1\n" + "b" * 10_001 + " 2", "line 2: a word of over 10,000", id="word"),
        pytest.param("a" + " 1" * 500_000, "line 1: longer than the limit of 1,000,000", id="row"),
    ],
)
def test_bad_text_names_the_cause(tmp_path, content, message):
    with pytest.raises(ClweError, match=f"xx.vec.*{message}"):
        read(tmp_path, content)


def test_bad_binary_names_the_cause(tmp_path):
    content = written(tmp_path, "binary")
    for damaged, message in [
        (content[:-3], "row 3: the header promises 3 rows, but there are 2"),
        (b"2" + content[1:], "data follows the 2 rows"),
        (b"1 2\n" + b"x" * 20_000, "row 1: a word of over 10,000 bytes"),
        (content.replace(b"the", b"th\xff"), "row 1.*--encoding"),
        (b"\x80\x04\x95\0\x8c\x1agensim.models.keyedvectors", "gensim model.*save_word2vec_format"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", "fastText model"),
    ]:
        with pytest.raises(ClweError, match=message):
            read(tmp_path, damaged, "xx.bin")


def test_binary_under_another_name_is_named(tmp_path):
    with pytest.raises(ClweError, match="binary format, so its name must end in .bin"):
        read(tmp_path, written(tmp_path, "binary"), "xx.w2v")


@pytest.mark.parametrize("format", ["text", "binary"])
@pytest.mark.parametrize("word", [b" ", "été".encode()[:-1], "猫猫".encode()[:-1]])
def test_a_blank_or_cut_word_is_skipped_and_counted(tmp_path, caplog, format, word):
    content = written(tmp_path, format).replace(b"the", word)
    found = read(tmp_path, content, f"xx{SUFFIXES[format]}")
    assert_same(found, Embeddings("xx", SAMPLE.words[1:], SAMPLE.matrix[1:]))
    assert "skipped 1 words" in caplog.text


@pytest.mark.parametrize(
    ("name", "language"),
    [
        ("wiki.tr.vec", "tr"),
        ("cc.azb.300.vec.gz", "azb"),
        ("vectors-tr.txt", "tr"),
        ("pt-BR.vec", "pt-BR"),
        ("mine.bin", "mine"),
    ],
)
def test_the_language_is_the_code_in_the_name(name, language):
    assert language_of(name) == language


def test_an_alphabetical_file_is_not_cut_short(tmp_path):
    content = "".join(f"{letter}{letter} 1 2\n" for letter in "abcdefghijklmnop")
    assert len(read(tmp_path, content, max_words=16)) == 16
    with pytest.raises(ClweError, match="alphabetical order.*after 'll'"):
        read(tmp_path, content, max_words=12)


def test_pickled_arrays_are_refused(tmp_path):
    np.savez(tmp_path / "xx.npz", words=np.array(["a"], dtype=object), vectors=np.ones((1, 2)))
    with pytest.raises(ClweError, match="not a NumPy archive"):
        read_vectors(tmp_path / "xx.npz")


def test_nan_is_never_written_over_a_good_file(tmp_path):
    write_vectors(SAMPLE, tmp_path / "xx.vec")
    with pytest.raises(ClweError, match="'bad'"):
        write_vectors(Embeddings("xx", ["bad"], np.array([[np.nan]])), tmp_path / "xx.vec")
    assert_same(read_vectors(tmp_path / "xx.vec"))


def test_a_cap_on_words_bounds_memory(tmp_path):
    read(tmp_path, CLEAN)  # loads what pyarrow imports on first use
    rows = b"".join(b"w%d 1 2\n" % row for row in range(500_000))
    (tmp_path / "big.vec").write_bytes(b"2000000 2\n" + rows)
    tracemalloc.start()
    found = read_vectors(tmp_path / "big.vec", max_words=3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.words == ["w0", "w1", "w2"]
    assert peak < 5_000_000
    assert_same(read(tmp_path, CLEAN, max_words=99))


@st.composite
def embeddings(draw):
    letters = st.characters(codec="utf-8", exclude_characters=" \t\r\n\0\ufeff\ufdd0")
    words = draw(st.lists(st.text(letters, min_size=1), min_size=1, max_size=8, unique=True))
    numbers = st.floats(width=32, allow_nan=False, allow_infinity=False)
    shape = (len(words), draw(st.integers(1, 5)))
    return Embeddings("xx", words, draw(arrays(np.float32, shape, elements=numbers)))


@pytest.mark.parametrize("format", SUFFIXES)
@quick
@given(original=embeddings(), block=st.integers(5, 50))
def test_what_we_write_reads_back_at_any_block_size(tmp_path_factory, format, original, block):
    path = tmp_path_factory.getbasetemp() / f"round-trip{SUFFIXES[format]}"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(vector_formats, "BLOCK_NUMBERS", block)
        write_vectors(original, path, format)
        assert_same(read_vectors(path), original)


@pytest.mark.parametrize("format", SUFFIXES)
@quick
@given(place=st.floats(0, 1), cut=st.integers(0, 4), noise=st.binary(max_size=4))
def test_a_damaged_file_raises_only_our_error(tmp_path_factory, format, place, cut, noise):
    folder = tmp_path_factory.getbasetemp()
    content = written(folder, format)
    at = int(place * len(content))
    try:
        found = read(folder, content[:at] + noise + content[at + cut :], f"xx{SUFFIXES[format]}")
    except ClweError as error:
        assert "\n" not in str(error)
    else:
        assert np.isfinite(found.matrix).all()
