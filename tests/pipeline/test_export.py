import numpy as np
import pytest
import torch
from gensim.models import KeyedVectors

from mlm_clwe.errors import ClweError
from mlm_clwe.io.vector_files import read_vectors
from mlm_clwe.lm.checkpoint import Checkpoint
from mlm_clwe.pipeline.export import export
from mlm_clwe.pipeline.train import train
from mlm_clwe.run.layout import CHECKPOINT
from tests.conftest import TINY


@pytest.mark.parametrize(("format", "name"), [("text", "bb.vec"), ("binary", "bb.bin")])
def test_gensim_loads_the_files(trained_run, tmp_path, format, name):
    export(trained_run.folder, tmp_path, format=format)
    loaded = KeyedVectors.load_word2vec_format(tmp_path / name, binary=format == "binary")
    assert loaded.index_to_key == list(trained_run["bb"].words)
    assert np.array_equal(loaded.vectors, trained_run["bb"].matrix)


def test_a_checkpoint_gives_the_vectors_of_its_run(trained_run, tmp_path):
    export(trained_run.folder / CHECKPOINT, tmp_path, format="numpy", device="cpu")
    assert np.array_equal(read_vectors(tmp_path / "bb.npz").matrix, trained_run["bb"].matrix)


def test_without_refinement_the_vectors_are_the_models_own(trained_run):
    _, unrefined = export(trained_run.folder, refine=False)
    assert np.array_equal(
        unrefined.matrix, Checkpoint(trained_run.folder / CHECKPOINT).network().word_vectors(1)
    )


def test_rarer_words_follow_the_vocabulary(pair, tmp_path):
    run = train(pair, tmp_path, settings=TINY | {"corpus.max_vocab": 40})
    some, more = (export(tmp_path, min_count=count)[0] for count in (80, 1))
    assert 40 < len(some) < len(more)
    assert np.array_equal(more.matrix[:40], run["aa"].matrix)
    assert np.array_equal(more.matrix[-1], run.vector(more.words[-1], "aa"))


def test_bad_sources_and_folders_are_refused(trained_run, tmp_path):
    (tmp_path / "cut.ckpt").write_bytes((trained_run.folder / CHECKPOINT).read_bytes()[:5000])
    torch.save({"code": ClweError}, tmp_path / "code.ckpt")
    for name in ("cut.ckpt", "code.ckpt"):
        with pytest.raises(ClweError, match="not a checkpoint"):
            export(tmp_path / name)
    with pytest.raises(ClweError, match="no such file or folder"):
        export(tmp_path / "absent")
    with pytest.raises(ClweError, match="in use"):
        export(trained_run.folder, tmp_path)
