import csv
import shutil
import stat

import numpy as np
import pytest

from mlm_clwe.cli.main import main
from mlm_clwe.corpus.synthetic import generate_languages
from mlm_clwe.embeddings import Embeddings
from mlm_clwe.errors import ClweError
from mlm_clwe.evaluation.translation import evaluate
from mlm_clwe.io.lexicon import Lexicon
from mlm_clwe.io.vector_files import write_vectors
from mlm_clwe.lm.checkpoint import Checkpoint
from mlm_clwe.pipeline.align import align
from mlm_clwe.pipeline.apply import apply_alignment
from mlm_clwe.pipeline.train import train
from mlm_clwe.review.add_language import add_language
from mlm_clwe.review.improve import apply_review
from mlm_clwe.run.run import load
from tests.run.spaces import ENGLISH, GERMAN, planted_run, planted_spaces

pytestmark = pytest.mark.usefixtures("windows_folders")

HEADER = "en,de,right (y/n),correction (de)\n"
PLANTED = list(zip(ENGLISH, GERMAN, strict=True))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def accuracy(run, source, target, pairs):
    return evaluate(run[source], run[target], Lexicon(pairs))["p_at_1"]


def turned(space, language):
    rotation = np.linalg.qr(np.random.default_rng(1).normal(size=(32, 32)))[0]
    return Embeddings(language, space.words, space.matrix @ rotation)


def test_a_review_keeps_the_network_and_the_earlier_run(trained_run, planted, tmp_path):
    before, sheet, truth = (
        contents(trained_run.folder),
        tmp_path / "sheet.csv",
        dict(planted.pairs("aa", "bb")),
    )
    main(["review", str(trained_run.folder), "--out", str(sheet), "--rows", "10"])
    with sheet.open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert all(row["aa"] in row["examples (aa)"].split() for row in rows)
    for row in rows:
        row["correction (bb)"] = truth[row["aa"]]
    with sheet.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)

    main(["review", str(trained_run.folder), "--answers", str(sheet), "--out", str(tmp_path / "b")])
    better = load(tmp_path / "b")
    assert contents(trained_run.folder) == before
    checkpoint = "checkpoints/last.ckpt"
    assert (better.folder / checkpoint).read_bytes() == before[trained_run.folder / checkpoint]
    assert better.summary["review"]["accepted"] == 10
    answered = [(row["aa"], truth[row["aa"]]) for row in rows]
    with np.load(better.folder / "anchors" / "anchors.npz") as anchors:
        known = {(better["aa"].words[a], better["bb"].words[b]) for a, b in anchors["known/bb"]}
    assert known == set(answered)
    assert accuracy(better, "aa", "bb", answered) >= 90
    with pytest.raises(ClweError, match="in use"):
        apply_review(trained_run, sheet, trained_run.folder)


def test_answers_rescue_a_failed_alignment(tmp_path):
    english, german = planted_spaces(noise=0.2)
    german = turned(german, "de")
    misleading = Lexicon(list(zip(ENGLISH[5:], GERMAN[6:], strict=False)))
    run = align({"en": english, "de": german}, tmp_path / "a", "procrustes", dictionary=misleading)
    assert run.verdict == "failed"
    (tmp_path / "s.csv").write_text(HEADER + "".join(f"{a},,,{b}\n" for a, b in PLANTED[5:40]))
    better = apply_review(run, tmp_path / "s.csv", tmp_path / "b")
    assert accuracy(better, "en", "de", PLANTED[40:]) > 95
    assert better.verdict == "aligned"
    mapped = apply_alignment(better, "de", german).matrix
    np.testing.assert_allclose(mapped, better["de"].matrix, atol=1e-5)


def test_answers_add_up_and_look_ups_obey_them(tmp_path):
    run = planted_run(tmp_path / "0")
    for number, rows in enumerate(["dog,hund,,köter\nhorse,pferd,n\n", "horse,pferd,y\n"], 1):
        (tmp_path / "s.csv").write_text(HEADER + rows, encoding="utf-8")
        run = apply_review(run, tmp_path / "s.csv", tmp_path / str(number))
    dog = run.translate("dog")
    assert dog[0][:4] == ("dog", "köter", 1, 1.0)
    assert len(dog) == 5 and "hund" not in [entry.target for entry in dog]
    assert run.translate("pferd", "de")[0][:4] == ("pferd", "horse", 1, 1.0)


def test_a_shared_run_may_be_read_only_and_without_its_text(trained_run, planted, tmp_path):
    shared = shutil.copytree(trained_run.folder, tmp_path / "shared")
    shutil.rmtree(shared / "tokens")
    for path in [shared, *shared.rglob("*")]:
        path.chmod(0o555)
    sheet = tmp_path / "s.csv"
    sheet.write_text(
        "aa,bb,right (y/n),correction (bb)\n{},{},y".format(*planted.pairs("aa", "bb")[5]), "utf-8"
    )
    better = apply_review(shared, sheet, tmp_path / "better").folder
    assert all(path.stat().st_mode & stat.S_IWUSR for path in [better, *better.rglob("*")])
    assert {path.name for path in tmp_path.iterdir()} == {"shared", "s.csv", "better"}


def test_a_language_joins_from_text(trained_run, tmp_path):
    three = generate_languages(("aa", "bb", "no"), words=60, sentences=1500)
    text, out = three.write(tmp_path)["no"], str(tmp_path / "larger")
    options = ["--out", out, "--set", "stages.lstm=false"]
    main(["add-language", str(trained_run.folder), f"no={text}", *options])
    larger = load(out)
    assert larger.languages == ["aa", "bb", "no"]
    for name in ("vectors/aa.vec", "vectors/bb.vec"):
        assert (larger.folder / name).read_bytes() == (trained_run.folder / name).read_bytes()
    assert accuracy(larger, "aa", "no", three.pairs("aa", "no")) > 70
    assert len(Checkpoint(larger.folder / "checkpoints/last.ckpt").network().sizes) == 2


def test_a_language_joins_from_vectors(tmp_path):
    run = planted_run(tmp_path / "run")
    write_vectors(turned(planted_spaces()[1], "nl"), tmp_path / "nl.vec")
    (tmp_path / "seed.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in PLANTED[5:100]))
    options = {"dictionary": tmp_path / "seed.tsv", "recipe": "procrustes"}
    larger = add_language(run, "nl", tmp_path / "nl.vec", tmp_path / "larger", **options)
    np.testing.assert_array_equal(larger["en"].matrix, run["en"].matrix)
    assert accuracy(larger, "en", "nl", PLANTED[100:]) > 95
    assert larger.translate("hund", "de", "nl")[0].target == "hund"
    with pytest.raises(ClweError, match="holds no en text"):
        add_language(run, "fr", tmp_path / "fr.txt", tmp_path / "refused")


def test_a_refused_language_leaves_nothing(trained_run, tmp_path):
    for language, message in [("bb", "has bb already"), ("cc", "missing.txt")]:
        with pytest.raises(ClweError, match=message):
            add_language(trained_run, language, tmp_path / "missing.txt", tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_cross_validation_scores_only_what_it_hid(planted, pair, tmp_path):
    pairs = planted.pairs("aa", "bb")
    wrong = [(word, other) for (word, _), (_, other) in zip(pairs[10:14], pairs[20:], strict=False)]
    (tmp_path / "known.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in pairs[:4] + wrong))
    dictionaries, settings = {"bb": tmp_path / "known.tsv"}, {"stages.lstm": False}
    run = train(pair, tmp_path / "run", dictionaries=dictionaries, settings=settings)
    scores = run.summary["known_pairs"]["bb"]
    assert (scores["words"], scores["p_at_1"]) == (8, 50)
    assert run.translate(wrong[0][0])[0][1:4] == (wrong[0][1], 1, 1.0)
