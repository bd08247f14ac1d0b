import pytest

from mlm_clwe.cli.main import main
from mlm_clwe.run import write
from mlm_clwe.run.run import load
from tests.run.spaces import planted_run

BRIEF = ["--no-lstm", "--set=anchors.narrow_rounds=0", "--set=anchors.rounds=1"]


@pytest.fixture
def all_runs_fail(monkeypatch):
    judge = write.judge
    monkeypatch.setattr(
        write, "judge", lambda *given: [pair | {"verdict": "failed"} for pair in judge(*given)]
    )


def test_each_verb_that_writes_a_failed_run_keeps_it_and_exits_3(
    pair, all_runs_fail, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    planted_run("run")
    (tmp_path / "s.csv").write_text("en,de,right (y/n),correction (de)\ndog,hund,y\n")
    texts, files = [f"{name}={pair[name]}" for name in pair], "run/vectors/{}.vec".format
    mapping = ["--recipe", "procrustes", "--dictionary", "s.tsv"]
    (tmp_path / "s.tsv").write_text("".join(f"e{n}\td{n}\n" for n in range(50)))
    main(["prepare", *texts, *BRIEF, "--out", "a"])
    for out, arguments in [
        ("a", ["export", "a"]),
        ("a", ["train", *texts, *BRIEF, "--resume", "--out", "a"]),
        ("b", ["align", f"en={files('en')}", f"de={files('de')}", *mapping, "--out", "b"]),
        ("c", ["add-language", "run", f"fr={files('de')}", *mapping, "--out", "c"]),
        ("d", ["review", "run", "--answers", "s.csv", "--out", "d"]),
    ]:
        with pytest.raises(SystemExit, match="^3$"):
            main(arguments)
        assert load(out).verdict == "failed"
    main(["export", "a", "--out", "files"])  # only reads the run
