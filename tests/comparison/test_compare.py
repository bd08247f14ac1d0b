import csv
from pathlib import Path

import numpy as np
import pytest
import yaml
from scipy.stats import special_ortho_group

from mlm_clwe.cli.main import main
from mlm_clwe.comparison import cells
from mlm_clwe.comparison.compare import compare
from mlm_clwe.comparison.study import Method, Task
from mlm_clwe.embeddings import Embeddings
from mlm_clwe.errors import ClweError
from mlm_clwe.evaluation.translation import evaluate
from mlm_clwe.io.vector_files import write_vectors
from tests.evaluation.planted import numbered_pair, write_pairs

PROCRUSTES = {"recipe": "procrustes", "supervised": True}


@pytest.fixture
def study(tmp_path, monkeypatch):
    """Two spaces a rotation apart, 40 known pairs, and outside vectors that lack 20 words."""
    monkeypatch.chdir(tmp_path)
    source, target = numbered_pair(120, noise=0.05)
    turned = target.matrix @ special_ortho_group.rvs(24, random_state=0)
    write_vectors(source, "aa.vec")
    write_vectors(Embeddings("bb", target.words, turned), "bb.vec")
    for seed in (0, 1):
        for side in numbered_pair(100, noise=1.5, seed=seed):
            write_vectors(side, f"outside-{seed}.{side.language}.vec")
    pairs = list(zip(source.words, target.words, strict=True))
    task = {
        "vectors": {"aa": "aa.vec", "bb": "bb.vec"},
        "dictionary": write_pairs(Path("gold.tsv"), pairs[30:]),
        "seed_dictionary": write_pairs(Path("known.tsv"), pairs[:40]),
    }
    write_pairs(Path("common.tsv"), pairs[40:100])
    methods = {"procrustes": PROCRUSTES, "outside": {"aligned": "outside-{seed}.{language}.vec"}}
    return {"tasks": {"toy": task}, "methods": methods, "seeds": [0, 1]}


def test_all_methods_meet_the_same_queries_and_candidates(study):
    study["methods"]["unaligned"] = {"aligned": "{language}.vec"}
    rows = {(row.direction, row.method): row for row in compare(study, "out")}
    assert len(rows) == 6
    assert {(row.queries, row.candidates) for row in rows.values()} == {(60, 100)}
    best, outside, unaligned = (rows["aa-bb", name] for name in study["methods"])
    assert (best.mean, best.deviation, best.failed, best.p_value) == (100, 0, 0, None)
    assert (unaligned.runs, unaligned.failed, unaligned.seconds) == (1, 1, None)

    alone = [evaluate(f"outside-{n}.aa.vec", f"outside-{n}.bb.vec", "common.tsv") for n in (0, 1)]
    scores = [each["p_at_1"] for each in alone]
    expected = np.mean(scores), np.std(scores, ddof=1), max(scores)
    assert (outside.mean, outside.deviation, outside.best) == pytest.approx(expected, abs=0.02)
    assert outside.p_value < 0.001

    with Path("out/cells/toy/procrustes/seed-1/predictions.bb-aa.tsv").open() as file:
        kept = [(row["source"], row["target"]) for row in csv.DictReader(file, delimiter="\t")]
    assert kept == [(f"b{n}", f"a{n}") for n in range(40, 100)]
    assert f"{outside.mean:.1f} ± {outside.deviation:.1f}*" in Path("out/overview.tex").read_text()


def test_only_cells_not_yet_done_are_run(study, monkeypatch):
    align, started = cells.align, []

    def fail_once(*arguments, seed, **options):
        started.append(seed)
        if started == [0, 1]:
            raise RuntimeError("out of memory")
        return align(*arguments, seed=seed, **options)

    monkeypatch.setattr(cells, "align", fail_once)
    first = compare(study, "out")[0]
    assert (first.runs, first.failed, first.mean) == (2, 1, 100)
    assert compare(study, "out")[0].failed == 0
    assert started == [0, 1, 1]

    study["methods"]["procrustes"] = PROCRUSTES | {"recipe": "smith"}
    with pytest.raises(ClweError, match="made from other settings"):
        compare(study, "out")


def test_a_preset_from_the_command_line(planted, pair, tmp_path, capsys):
    gold = write_pairs(tmp_path / "gold.tsv", planted.pairs("aa", "bb"))
    content = {
        "tasks": {"planted": {"corpora": pair, "dictionary": gold}},
        "methods": {"counts": {"preset": "default", "settings": {"stages.lstm": False}}},
    }
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(content))
    main(["compare", str(tmp_path / "study.yaml"), "--out", str(tmp_path / "out"), "--format=csv"])
    forward, backward = csv.DictReader(capsys.readouterr().out.splitlines())
    run = tmp_path / "out/cells/planted/counts/seed-0/run"
    assert float(forward["mean"]) == evaluate(run, dictionary=gold)["p_at_1"]
    assert backward["direction"] == "bb-aa"


def test_a_changed_file_in_a_corpus_folder_changes_the_cell(tmp_path):
    def origin():
        task = Task("gold.tsv", dict.fromkeys(["aa", "bb"], str(tmp_path)))
        return cells.Cell("task", task, "method", Method("fast"), 0, Path("out")).origin

    (tmp_path / "part.txt").write_text("one")
    before = origin()
    assert origin() == before
    (tmp_path / "part.txt").write_text("one more")
    assert origin() != before


@pytest.mark.parametrize(
    ("method", "cause"),
    [
        ({"recipe": "vecmapp"}, "late on toy.*vecmapp"),
        ({"recipe": "vecmap", "preset": "fast"}, "method late: needs exactly one"),
        ({"recipy": "vecmap"}, "no key 'recipy'"),
        ({"preset": "fast"}, "has no corpora"),
        ({"recipe": "procrustes"}, "supervised: true"),
        ({"aligned": "absent/{language}.vec"}, "absent/aa.vec"),
        ({"recipe": "vecmap", "supervised": "yes"}, "supervised must be a valid boolean"),
        ("vecmap", "expected keys and values"),
    ],
)
def test_a_bad_method_is_refused_before_any_work(study, method, cause):
    study["methods"]["late"] = method
    with pytest.raises(ClweError, match=cause):
        compare(study, "out")
    assert not Path("out").exists()
