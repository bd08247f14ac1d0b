import logging
import os
import shutil
from pathlib import Path

import pytest

from mlm_clwe.corpus.synthetic import generate_languages

# The language model alone, and so small that a run takes a fraction of a second.
TINY = {
    "stages.anchors": False,
    "stages.refine": False,
    "model.embedding_size": 16,
    "model.hidden_size": 16,
    "training.batch_tokens": 64,
    "training.max_steps": 30,
    "training.validations": 2,
    "trainer.accelerator": "cpu",
}


def pytest_configure():
    """Each worker has one core. More threads would spin while they wait for each other."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session", autouse=True)
def outside_any_cluster():
    """Lightning would join the SLURM job that the tests happen to run in."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("SLURM_")]:
            patch.delenv(name)
        yield


@pytest.fixture(autouse=True)
def fresh_logging():
    """The command line logs to the standard error of the test that ran it, which then closes."""
    yield
    logging.getLogger("mlm_clwe").handlers.clear()


@pytest.fixture
def windows_folders(monkeypatch):
    """Refuse to rename or remove a folder with a mapped file, where Linux tells of those."""

    def refusing(change):
        def unless_mapped(folder, *more, **options):
            maps = Path("/proc/self/maps")
            assert not maps.exists() or f"{folder}/" not in maps.read_text(), f"{folder} is mapped"
            return change(folder, *more, **options)

        return unless_mapped

    monkeypatch.setattr(Path, "rename", refusing(Path.rename))
    monkeypatch.setattr(shutil, "rmtree", refusing(shutil.rmtree))


@pytest.fixture(scope="session")
def planted():
    """The synthetic languages `aa` and `bb`, with their true dictionary."""
    return generate_languages(("aa", "bb"), words=60, sentences=1500)


@pytest.fixture(scope="session")
def pair(planted, tmp_path_factory):
    """The text file of each planted language."""
    return planted.write(tmp_path_factory.mktemp("pair"))


@pytest.fixture(scope="session")
def trained_run(pair, tmp_path_factory):
    """A short run of the whole recipe on `pair`. Copy its folder before changing it."""
    from mlm_clwe.pipeline.train import train

    settings = TINY | {"stages.anchors": True, "stages.refine": True}
    return train(pair, tmp_path_factory.mktemp("trained") / "run", settings=settings)
