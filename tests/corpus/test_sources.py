"""Every way to bring a corpus gives what the plain file gives, or one clear error."""

import bz2
import gzip
import json
import lzma
import os
import shutil
import subprocess
import sys
import unicodedata
from contextlib import suppress
from itertools import product
from types import SimpleNamespace

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from mlm_clwe.corpus import reading
from mlm_clwe.corpus.cache import load_corpora
from mlm_clwe.corpus.prepare import check_sources, check_unchanged
from mlm_clwe.corpus.settings import CorpusSettings
from mlm_clwe.errors import ClweError
from tests.corpus.helpers import LINES, TEXT, content_of, prepare, prepare_text, write

DOCUMENTS = ["\n".join(LINES[:50]), None, "", "\r\n".join(LINES[50:])]


def json_lines(texts, column="text"):
    return "".join(json.dumps({"id": 7, column: text}) + "\n" for text in texts)


def table_bytes(writer, texts, column="text"):
    table, sink = pa.table({"id": range(len(texts)), column: texts}), pa.BufferOutputStream()
    with writer(sink, table.schema) as stream:
        stream.write_table(table)
    return sink.getvalue().to_pybytes()


SAME_TEXT = {
    "a.txt.gz": gzip.compress(TEXT.encode()),
    "a.bz2": bz2.compress(TEXT.encode()),
    "a.xz": lzma.compress(TEXT.encode()),
    "windows.txt": "\ufeff" + TEXT.replace("\n", "\r\n"),
    "cr.txt": TEXT.replace("\n", "\r"),
    "blank lines [1].txt": "\n" + TEXT.replace("\n", " \n\n\t\n"),
    "no-final-newline": TEXT.rstrip(),
    "nfd.txt": unicodedata.normalize("NFD", TEXT),
    "line-separators.txt": TEXT.replace(" ", "\u2028"),
    "a.jsonl": json_lines(LINES) + "\n",
    "cut-emoji.jsonl": json_lines(f"{line}\ud83d\0" for line in LINES),
    "documents.json.gz": gzip.compress(json_lines(DOCUMENTS).encode()),
    "a.parquet": table_bytes(parquet.ParquetWriter, DOCUMENTS),
    "a.arrow": table_bytes(pa.ipc.new_stream, DOCUMENTS),
    "file.arrow": table_bytes(pa.ipc.new_file, DOCUMENTS),
    "a.srt": "".join(
        f"1\n00:00:01,000 --> 00:00:02,000\n<i>{line.replace(' ', chr(10), 1)}</i>\n\n"
        for line in LINES
    ),
    "a.vtt": "WEBVTT\n\n" + "".join(f"00:01.000 --> 00:02.000\n{line}\n\n" for line in LINES),
    "subtitles.txt": "".join(f"1\n00:00:01,000 --> 00:00:02,000\n{line}\n\n" for line in LINES),
    "a.SFM": "\\id MAT\n\\c 1\n\\p\n" + "".join(f"\\v 1 {line}\n" for line in LINES),
    "wordspace.txt": TEXT.replace(" ", "፡"),
    "some-wordspaces.txt": TEXT.replace(" ", "፡ ", 40),
    "dots.txt": TEXT.replace(" ", "·"),
}
FAULTS = {
    "empty.txt": ("", "empty; found 0 tokens, and training needs at least 500"),
    "blank.txt": (" \n\n", "empty"),
    "tiny.txt": ("A dog runs.\n", "found 4 tokens, and training needs at least 500"),
    "one-line.txt": ("A dog runs.\n" * 500, "found 4 tokens.*left out repeats.*: 499"),
    "few-words.txt": (
        "".join(" ".join(words) + ".\n" for words in product(["dog", "cat", "run"], repeat=5)),
        "has 4 words seen 5 times or more.* at least 20",
    ),
    "text.srt": (TEXT, "holds no subtitles"),
    "lexicon.sfm": ("\\lx mbwa\n\\ge dog\n", "holds no verses"),
    "cut.usx": ("<usx>\n<para>", "line 2: not valid USX"),
    "zeros.bin": (bytes(5000), "line 1: binary data"),
    "latin.txt": (TEXT.encode("cp1252"), "byte 0xe9 .*--encoding"),
    "plain.gz": (TEXT, "damaged compressed data"),
    "table.csv": (TEXT, "a .csv file cannot be a corpus"),
    "letter.docx": (TEXT, ".docx files cannot be read"),
    "wiki.vec": (TEXT, "holds vectors.*`align`"),
    "array.json": (json.dumps(LINES), "line 1: not a JSON object"),
    "cut.jsonl": (json_lines(LINES)[:-9], "line 150: not a JSON object"),
    "body.jsonl": (json_lines(LINES, "body"), r"only \['id', 'body'\].*--text-column"),
    "lists.jsonl": (json_lines([["a"]]), "line 1: the column 'text' holds list values"),
    "body.parquet": (table_bytes(parquet.ParquetWriter, LINES, "body"), "--text-column"),
    "text.parquet": (TEXT, "not a readable Parquet file"),
}


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return content_of(prepare_text(TEXT, tmp_path_factory.mktemp("plain")))


@pytest.mark.parametrize("name", SAME_TEXT)
def test_a_file_gives_the_same_as_the_plain_one(tmp_path, plain, name):
    assert content_of(prepare(write(tmp_path / name, SAME_TEXT[name]), tmp_path)) == plain


def test_a_named_encoding_and_column(tmp_path, plain):
    path = write(tmp_path / "a.jsonl", json_lines(LINES, "body").encode("utf-16"))
    assert content_of(prepare(path, tmp_path, encoding="utf-16", text_column="body")) == plain


@pytest.mark.parametrize("source", ["parts", "parts/**/*.txt*", "parts/[ab]*", "~/parts"])
def test_folders_and_globs(tmp_path, plain, monkeypatch, source):
    write(tmp_path / "parts/b/2.txt.gz", gzip.compress("\n".join(LINES[70:]).encode()))
    write(tmp_path / "parts/a.txt", "\n".join(LINES[:70]))
    write(tmp_path / "parts/.DS_Store", bytes(9))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    assert content_of(prepare(source, tmp_path)) == plain


def test_hugging_face_datasets_by_name_and_saved_to_disk(tmp_path, plain):
    write(tmp_path / "dataset/train.jsonl", json_lines(LINES[:5]))
    write(tmp_path / "dataset/test.jsonl", json_lines(LINES))
    script = """
import datasets, pytest
from mlm_clwe.corpus.prepare import ClweError, CorpusSettings, prepare_corpora
datasets.DatasetDict(train=datasets.load_dataset("dataset", split="test")).save_to_disk("saved")
sources = {"aa": "hf:dataset::test", "bb": "saved"}
prepare_corpora(sources, CorpusSettings(keep_lines="all"), "tokens")
with pytest.raises(ClweError, match="hf:dataset::dev: Unknown split"):
    prepare_corpora({"aa": "hf:dataset::dev"}, CorpusSettings(), "tokens")
"""
    # In a process of its own, because datasets reads these variables when it is imported.
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "home")}
    offline["HF_DATASETS_IN_MEMORY_MAX_SIZE"] = "1e9"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=offline, check=True)
    assert [content_of(corpus) for corpus in load_corpora(tmp_path / "tokens")] == [plain, plain]


@pytest.mark.parametrize("name", FAULTS)
def test_a_bad_file_is_refused_by_the_quick_check(tmp_path, name):
    content, message = FAULTS[name]
    with pytest.raises(ClweError, match=f"{name}.*{message}") as raised:
        check_sources({"aa": write(tmp_path / name, content)}, CorpusSettings())
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("absent.txt", "no such file or folder"),
        ("*.absent", "no file matches"),
        ("bare", "holds no files"),
        ("mixed", r"mixes plain text \(README.md\) and JSON Lines"),
        (os.devnull, "not a regular file"),
        ("hf:name:config:train[:5]", r"expected hf:NAME"),
    ],
)
def test_a_bad_source_is_refused(tmp_path, monkeypatch, source, message):
    (tmp_path / "bare").mkdir()
    write(tmp_path / "mixed/README.md", TEXT)
    write(tmp_path / "mixed/a.jsonl", json_lines(LINES))
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ClweError, match=message):
        check_sources({"aa": source}, CorpusSettings())


def test_a_blob_without_spaces_is_passed_over(tmp_path, monkeypatch, plain):
    monkeypatch.setattr(reading, "MAX_UNBROKEN_CHARACTERS", 500)
    corpus = prepare_text(f"{TEXT}{'x' * 700}y{'x' * 700}", tmp_path)
    assert content_of(corpus) == (*plain[:3], plain[3] + [[None]] * 3)


def test_a_run_goes_on_with_its_revision_of_a_dataset(tmp_path, monkeypatch):
    first, second = "a" * 40, "b" * 40
    write(tmp_path / first / "a.arrow", table_bytes(pa.ipc.new_stream, LINES))
    write(tmp_path / second / "a.arrow", table_bytes(pa.ipc.new_stream, LINES[9:]))

    def load_dataset(*_, revision, **__):
        return SimpleNamespace(
            cache_files=[{"filename": tmp_path / (revision or latest) / "a.arrow"}]
        )

    monkeypatch.setitem(sys.modules, "datasets", SimpleNamespace(load_dataset=load_dataset))
    latest, arguments = first, ({"aa": "hf:some/text"}, CorpusSettings())
    prepare("hf:some/text", tmp_path)
    latest = second
    check_unchanged(*arguments, tmp_path / "tokens")
    assert check_sources(*arguments, tmp_path / "tokens")["aa"].sentences == len(LINES)
    assert check_sources(*arguments)["aa"].sentences == len(LINES) - 9


@pytest.mark.parametrize("source", ["texts", "texts/*", "texts/**/*"])
def test_runs_inside_a_corpus_folder_are_never_read(tmp_path, plain, trained_run, source):
    write(tmp_path / "texts/a.txt", TEXT)
    shutil.copytree(trained_run.folder, tmp_path / "texts/finished")
    write(
        tmp_path / "texts/runs/started/config.yaml",
        (trained_run.folder / "config.yaml").read_bytes(),
    )
    shutil.copytree(trained_run.folder / "tokens", tmp_path / "texts/given-up/tokens")
    assert content_of(prepare(tmp_path / source, tmp_path)) == plain


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(st.sampled_from(list(SAME_TEXT)), st.floats(0, 1), st.binary(min_size=1, max_size=8))
def test_a_damaged_file_raises_our_own_error_and_no_other(tmp_path_factory, name, place, noise):
    content = SAME_TEXT[name]
    content = bytearray(content.encode() if isinstance(content, str) else content)
    start = int(place * len(content))
    content[start : start + len(noise)] = noise
    path = write(tmp_path_factory.getbasetemp() / "damaged" / name, content)
    with suppress(ClweError):
        assert check_sources({"aa": path}, CorpusSettings())["aa"].tokens >= 500


@pytest.mark.parametrize("suffix", ["txt", "parquet"])
def test_the_estimate_scales_up_a_sample(tmp_path, monkeypatch, plain, suffix):
    monkeypatch.setattr(reading, "BLOCK_CHARACTERS", 400_000)
    content = TEXT * 100 if suffix == "txt" else table_bytes(parquet.ParquetWriter, LINES * 100)
    files = [write(tmp_path / f"{number}.{suffix}", content) for number in range(5)]
    estimate = check_sources({"aa": tmp_path}, CorpusSettings(keep_lines="all"))["aa"]
    assert estimate.tokens == pytest.approx(500 * sum(plain[1]), rel=0.2)
    assert estimate.sentences == pytest.approx(500 * len(LINES), rel=0.2)
    assert sorted(tmp_path.iterdir()) == files
