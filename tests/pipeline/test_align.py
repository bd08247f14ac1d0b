import shutil
from itertools import product

import numpy as np
import pytest
import torch

from mlm_clwe.cli.main import main
from mlm_clwe.corpus.settings import CorpusSettings
from mlm_clwe.corpus.synthetic import generate_languages
from mlm_clwe.embeddings import Embeddings
from mlm_clwe.errors import ClweError
from mlm_clwe.io.lexicon import Lexicon
from mlm_clwe.io.vector_files import read_vectors, write_vectors
from mlm_clwe.mapping import pairing
from mlm_clwe.mapping.normalise import normalise
from mlm_clwe.pipeline.align import align
from mlm_clwe.pipeline.apply import apply_alignment
from mlm_clwe.run.run import load
from tests.mapping.planted import accuracy, planted


def named(language, rows):
    return Embeddings(language, [f"{language}{row}" for row in range(len(rows))], rows.numpy())


def first_pairs(count, language="de"):
    return Lexicon([(f"en{row}", f"{language}{row}") for row in range(count)])


def score(run, source="en", target="de"):
    return accuracy(run[source].matrix, run[target].matrix)


SOURCE, TARGET = planted()
SPACES = {"en": named("en", SOURCE), "de": named("de", TARGET)}


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for language, vectors in SPACES.items():
        write_vectors(vectors, f"{language}.vec")
    (tmp_path / "seed.tsv").write_text("".join(f"EN{n}\tde{n}\n" for n in range(25)))
    return ["en=en.vec", "de=de.vec"]


def test_the_command_needs_no_dictionary_and_leaves_a_run(files):
    main(["align", *files, "--out", "run"])
    run = load("run")
    assert run.translate("en7")[0].target == "de7" and score(run) > 0.98
    assert read_vectors("run/vectors/de.vec").words == SPACES["de"].words
    main(["align", *files, "--out", "again", "--recipe", "run/recipe.yaml"])
    assert np.array_equal(load("again")["de"].matrix, run["de"].matrix)


def test_a_dictionary_takes_the_place_of_the_seed(files):
    main(["align", *files, "--out", "run", "--dictionary", "seed.tsv", "--set", "solver=middle"])
    record = load("run").summary["mapping"]["de"]
    assert (record["seed"], record["seed_pairs"]) == ("dictionary", 25)
    assert score(load("run")) > 0.98


def test_a_rotation_leaves_the_hub_in_place(tmp_path):
    run = align(SPACES, tmp_path, "procrustes", dictionary=first_pairs(40))
    np.testing.assert_allclose(run["en"].matrix, normalise(SOURCE)[0], atol=1e-6)
    assert score(run) > 0.98


def test_different_dimensions_are_aligned(tmp_path):
    wider = TARGET @ torch.linalg.qr(planted(dimensions=24)[0][:24]).Q[:16]
    assert score(align(SPACES | {"de": named("de", wider)}, tmp_path / "run")) > 0.98
    with pytest.raises(ClweError, match="en has 16 and de has 24 dimensions"):
        align(SPACES | {"de": named("de", wider)}, tmp_path / "other", {"seed": "shared"})


def test_the_best_restart_wins(tmp_path):
    recipe = {"seed": {"method": "icp", "starts": 6, "rounds": 3}, "restarts": 4}
    record = align(SPACES, tmp_path, recipe).summary["mapping"]["de"]
    assert record["score"] == max(record["restart_scores"]) > min(record["restart_scores"])


def test_only_the_best_restart_learns_on_all_words(tmp_path, monkeypatch):
    monkeypatch.setattr(pairing, "_TRIAL_WORDS", 100)
    run = align(SPACES, tmp_path, settings={"restarts": 2, "self_learning.keep": 1})
    record = run.summary["mapping"]["de"]
    assert len(record["restart_scores"]) == 2 and record["final_pairs"] == 2 * len(SOURCE)


def test_the_map_is_fitted_and_saved_in_the_second_normalisation(tmp_path):
    recipe = {"self_learning": {}, "renormalise": ["drop", "unit"]}
    run = align(SPACES, tmp_path, recipe, dictionary=first_pairs(25))
    assert np.linalg.matrix_rank(run["en"].matrix, 1e-3) == SOURCE.shape[1] - 1
    assert score(run) > 0.95


def test_joint_fits_bring_the_other_languages_closer_than_a_hub_does(tmp_path):
    generator = torch.Generator().manual_seed(1)
    noisy_hub = SOURCE + 0.15 * torch.randn(SOURCE.shape, generator=generator)
    spaces = SPACES | {"en": named("en", noisy_hub), "fr": named("fr", planted(turn=3.0)[1])}
    pairs = {"de": first_pairs(60), "fr": Lexicon(first_pairs(120, "fr").pairs[60:])}
    gaps = {}
    for way in ("hub", "incremental", "generalised"):
        settings = {"languages": way}
        run = align(
            spaces, tmp_path / way, "vecmap-supervised", dictionary=pairs, settings=settings
        )
        np.testing.assert_allclose(run["en"].matrix, normalise(noisy_hub)[0], atol=1e-6)
        assert min(score(run, "en", "de"), score(run, "en", "fr"), score(run, "de", "fr")) > 0.7
        gaps[way] = np.linalg.norm(run["de"].matrix - run["fr"].matrix)
    assert gaps["generalised"] < gaps["incremental"] < 0.7 * gaps["hub"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"recipe": "procrustes"}, "needs word pairs from en to de"),
        ({"recipe": "procrustes", "dictionary": first_pairs(2)}, "gave 2 usable pairs"),
        ({"recipe": "vecmap-identical"}, "'identical' gave 0 usable pairs"),
        ({"dictionary": first_pairs(9).reversed()}, "swapped"),
        ({"dictionary": {"fr": first_pairs(9)}}, "pairs en with de, not with fr"),
        ({"recipe": "coocmap"}, "reads raw text"),
        ({"sources": {"en": SPACES["en"]}}, "two languages"),
        ({"sources": SPACES | {"de": named("de", 0 * TARGET)}}, "de: 0 words have a usable"),
        ({"sources": SPACES | {"de": named("de", TARGET / 0)}}, "'de0' holds NaN"),
    ],
)
def test_bad_input_is_explained_and_leaves_nothing(tmp_path, options, message):
    with pytest.raises(ClweError, match=message):
        align(**{"sources": SPACES, "out": tmp_path / "run"} | options)
    assert not list(tmp_path.iterdir())


def test_retrofitting_fits_the_dictionary_that_a_rotation_cannot(tmp_path):
    source, target = planted(noise=0.3)
    spaces, pairs = {"en": named("en", source), "de": named("de", target)}, first_pairs(100)
    plain, fitted = (
        align(spaces, tmp_path / n, n, dictionary=pairs) for n in ("procrustes", "retrofit")
    )
    own = [accuracy(run["en"].matrix[:100], run["de"].matrix) for run in (plain, fitted)]
    assert own[1] > own[0] + 0.25


def test_the_classifier_learns_that_spelling_tells(tmp_path):
    rows = dict(zip(("en", "de"), planted(noise=0.3), strict=True))
    stems = ["".join(np.random.default_rng(n).choice(list("abcdefgh"), 6)) for n in range(300)]
    spaces = {n: Embeddings(n, [stem + n for stem in stems], rows[n].numpy()) for n in rows}
    pairs = Lexicon([(f"{stem}en", f"{stem}de") for stem in stems[:40]])
    plain, reranked = (
        align(spaces, tmp_path / name, name, dictionary=pairs, settings=settings)
        for name, settings in (("procrustes", {}), ("classymap", {"reseed.new_pairs": 30}))
    )
    assert score(reranked) > score(plain) + 0.1


def test_one_language_may_have_vectors_and_the_other_text(tmp_path):
    languages = generate_languages(words=100, sentences=1500)
    texts, gold = languages.write(tmp_path), Lexicon(languages.pairs("aa", "bb"))
    options = {"text": True, "dictionary": gold, "settings": {"vectors.dimensions": 16}}
    first = align(texts, tmp_path / "first", "procrustes", **options)
    sources = texts | {"aa": first.folder / "monolingual" / "aa.vec"}
    corpus = CorpusSettings(max_vocab={"aa": 80})
    mixed = align(sources, tmp_path / "mixed", "procrustes", corpus=corpus, **options)
    assert mixed["aa"].words == list(first["aa"].words[:80])
    assert [path.name for path in (mixed.folder / "monolingual").iterdir()] == ["bb.vec"]
    given = normalise(torch.tensor(read_vectors(sources["aa"]).matrix[:80]))[0]
    assert np.allclose(mixed["aa"].matrix, given, atol=1e-5)
    assert mixed["bb"].words == list(first["bb"].words) and mixed.translate(mixed["aa"].words[5])
    with pytest.raises(ClweError, match="in every language, but aa has vectors"):
        align(sources, tmp_path / "counts", "coocmap")


def test_a_folder_in_use_is_kept(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(ClweError, match="in use"):
        align(SPACES, tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_the_working_folder_is_never_replaced(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ClweError, match="working folder"):
        align(SPACES, ".")


def test_raw_text_taken_for_vectors_names_the_option(tmp_path):
    (tmp_path / "de.txt").write_text("ein Hund läuft\neine Katze schläft\n", encoding="utf-8")
    with pytest.raises(ClweError, match="de.txt, line 1.*add --text"):
        align(SPACES | {"de": tmp_path / "de.txt"}, tmp_path / "run")


@pytest.fixture(scope="module")
def fitted_on_half(tmp_path_factory):
    recipe = {"normalise": ["iterative"], "solver": {"method": "network", "steps": 20}}
    options = {"dictionary": first_pairs(100), "corpus": CorpusSettings(max_vocab=150)}
    return align(SPACES, tmp_path_factory.mktemp("run"), recipe, **options)


def test_a_saved_alignment_maps_more_words(fitted_on_half, files):
    main(["apply", str(fitted_on_half.folder), *files, "--out", "more"])
    en, de = (read_vectors(f"more/{language}.vec").matrix for language in ("en", "de"))
    np.testing.assert_allclose(en[:150], fitted_on_half["en"].matrix, atol=1e-6)
    assert len(en) == 300 and accuracy(en[150:], de[150:]) > 0.98


def test_other_vectors_are_refused_unless_forced(fitted_on_half):
    retrained, strangers = named("en", TARGET), named("xx", SOURCE)
    for vectors, message in ((retrained, "has another vector"), (strangers, "none of the words")):
        with pytest.raises(ClweError, match=f"{message}.*--force"):
            apply_alignment(fitted_on_half, "en", vectors)
    forced = apply_alignment(fitted_on_half, "en", strangers, force=True)
    np.testing.assert_allclose(forced.matrix[:150], fitted_on_half["en"].matrix, atol=1e-6)
    with pytest.raises(ClweError, match="5 dimensions.* 16"):
        apply_alignment(fitted_on_half, "en", named("en", SOURCE[:, :5]), force=True)


def test_a_pickled_or_cut_alignment_is_refused(fitted_on_half, tmp_path):
    folder = shutil.copytree(fitted_on_half.folder, tmp_path / "run")
    en, de = folder / "alignment/en.npz", folder / "alignment/de.npz"
    arrays = dict(np.load(en))
    np.savez(en, **arrays | {"words": arrays["words"].astype(object)})
    de.write_bytes(de.read_bytes()[:500])
    for language, vectors in SPACES.items():
        with pytest.raises(ClweError, match=f"{language}.npz: damaged"):
            apply_alignment(folder, language, vectors)


def test_a_large_alphabetical_file_needs_a_dictionary(tmp_path):
    words = ["".join(letters) for letters in product("abcdefghijk", repeat=3)]
    rows = np.random.default_rng(0).normal(size=(len(words), 8)).astype(np.float32)
    files = {name: tmp_path / f"{name}.vec" for name in ("en", "de")}
    for name, path in files.items():
        write_vectors(Embeddings(name, words, rows), path)
    with pytest.raises(ClweError, match="en.vec: its words are in alphabetical order"):
        align(files, tmp_path / "run")
    pairs = Lexicon([(word, word) for word in words[::20]])
    assert score(align(files, tmp_path / "run", "procrustes", dictionary=pairs)) > 0.9
