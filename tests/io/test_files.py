import bz2
import errno
import gzip
import lzma

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlm_clwe.errors import ClweError
from mlm_clwe.io.arrays import write_array
from mlm_clwe.io.files import (
    atomic_folder,
    atomic_write,
    check_new_file,
    read_json,
    read_lines,
    write_json,
)

quick = settings(derandomize=True, deadline=None, database=None, max_examples=60)
COMPRESSORS = {".txt": bytes, ".gz": gzip.compress, ".bz2": bz2.compress, ".XZ": lzma.compress}


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_only_lf_crlf_and_cr_end_a_line(tmp_path, suffix):
    path = tmp_path / f"text{suffix}"
    path.write_bytes(COMPRESSORS[suffix]("\ufeffa\r\nb\rc\u2028d\x85e\x0cf\n\n\ufeffé".encode()))
    assert list(read_lines(path)) == ["a", "b", "c\u2028d\x85e\x0cf", "", "é"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_another_encoding_is_read_only_when_named(tmp_path, encoding):
    path = tmp_path / "text"
    path.write_bytes("one\r\ncafé\r\n".encode(encoding))
    assert list(read_lines(path, encoding)) == ["one", "café"]
    with pytest.raises(ClweError, match=r"text, line \d: .*--encoding"):
        list(read_lines(path))


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_a_bad_byte_is_placed_on_its_line(tmp_path, ending):
    path = tmp_path / "text"
    path.write_bytes((b"a good line" + ending) * 5000 + b"caf\xe9 noir" + ending)
    with pytest.raises(ClweError, match="line 5001: byte 0xe9 is not valid utf-8"):
        list(read_lines(path))


@pytest.mark.parametrize("encoding", ["klingon", "base64"])
def test_an_unknown_encoding_is_refused(encoding):
    with pytest.raises(ClweError, match="not a known text encoding"):
        list(read_lines(__file__, encoding))


def test_an_endless_line_is_refused_without_reading_it_all(tmp_path):
    path = tmp_path / "endless.gz"
    # Reading to the end would report the missing trailer instead.
    path.write_bytes(gzip.compress(b"x" * 1000 + b"\n" + b"a " * 1_000_000)[:-8])
    with pytest.raises(ClweError, match="line 2: longer than the limit of 1,000 characters"):
        list(read_lines(path, limit=1000))


@quick
@given(suffix=st.sampled_from([".gz", ".bz2", ".XZ"]), data=st.data())
def test_a_truncated_archive_is_our_own_error(tmp_path_factory, suffix, data):
    whole = COMPRESSORS[suffix](b"some words\n" * 50)
    path = tmp_path_factory.getbasetemp() / f"truncated{suffix}"
    path.write_bytes(whole[: data.draw(st.integers(1, len(whole) - 1))])
    with pytest.raises(ClweError, match="truncated.*damaged compressed data"):
        list(read_lines(path))


@quick
@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\n\ufeff"))))
def test_what_is_written_reads_back(tmp_path_factory, lines):
    path = tmp_path_factory.getbasetemp() / "round-trip"
    with atomic_write(path) as file:
        file.writelines(f"{line}\n" for line in lines)
    assert list(read_lines(path)) == lines
    write_json(path, {"lines": lines})
    assert read_json(path) == {"lines": lines}


def test_a_workbook_is_refused_by_name(tmp_path):
    with pytest.raises(ClweError, match="list.XLSX: .xlsx files cannot be read.*CSV"):
        list(read_lines(tmp_path / "list.XLSX"))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("notes.txt", "exists already"),
        ("notes.txt/new/out.tsv", "notes.txt is a file"),
        (".", "is a folder"),
        ("new/", "is a folder"),
        ("out.xlsx", ".xlsx files cannot be written"),
        ("out.tsv.gz", ".gz files cannot be written"),
    ],
)
def test_an_output_that_cannot_be_is_refused(tmp_path, monkeypatch, name, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").touch()
    check_new_file("new/folders/out.tsv")
    with pytest.raises(ClweError, match=cause):
        check_new_file(name)


def test_a_failed_write_keeps_the_old_file_and_names_it(tmp_path):
    path = tmp_path / "vectors"
    path.write_text("old")
    with pytest.raises(OSError, match="No space left.*vectors'$"), atomic_write(path) as file:
        file.write("new")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("vectors", "old")]


def test_a_folder_is_replaced_whole_or_not_at_all(tmp_path):
    folder = tmp_path / "run"
    with atomic_folder(folder) as draft:
        (draft / "old").touch()
    with pytest.raises(KeyboardInterrupt), atomic_folder(folder) as draft:
        (draft / "half").touch()
        raise KeyboardInterrupt
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["old", "run"]
    with atomic_folder(folder) as draft:
        (draft / "new").touch()
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["new", "run"]


def test_a_matrix_that_finds_no_room_names_its_file_and_the_cause(tmp_path):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        with pytest.raises(OSError) as raised, atomic_folder(tmp_path / "run") as draft:
            write_array(draft / "rows.npy", np.ones(100_000))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert raised.value.errno == errno.EFBIG
    assert raised.value.filename == str(tmp_path / "run" / "rows.npy")
