from itertools import product

import numpy as np
import pytest

from mlm_clwe.cli.main import main
from mlm_clwe.parallel.hmm import JumpModel
from mlm_clwe.parallel.morphs import Nesting
from mlm_clwe.pipeline.align_words import align_words
from mlm_clwe.tensors import Sparse
from tests.parallel.translated import translate, write_lines


def test_padding_changes_no_posterior_and_each_word_has_one_source():
    emissions = np.random.default_rng(0).random((3, 1, 4), np.float32)

    def posteriors(padding, null):
        padded = np.pad(emissions, [(0, padding), (0, 0), (0, padding)])
        nulls = np.full((3 + padding, 1), null, np.float32)
        return JumpModel().posteriors(padded, nulls, padded.any(2), padded.any(0))[:3, :, :4]

    assert posteriors(2, 0.3) == pytest.approx(posteriors(0, 0.3), abs=1e-6)
    assert posteriors(2, 0).sum(2) == pytest.approx(1, abs=1e-6)
    assert (posteriors(2, 0.3).sum(2) < 0.9).all()


def test_a_stem_is_found_inside_its_forms():
    shares = Nesting(["tu", "mi", "matu", "wotuwo"], 2).containment().toarray()
    assert shares == pytest.approx(np.array([[1, 0], [0, 1], [1 / 2, 0], [1 / 3, 0]]))


def test_a_word_is_a_form_only_of_a_stem_that_is_translated_alike():
    words = ["tu", "mi", "ko", "matu", "mami", "mako", "kola"]
    meanings = np.eye(4, dtype=np.float32)[[0, 1, 2, 0, 1, 2, 3]]
    is_form, forms = Nesting(words, len(words)).inflection(Sparse(5 * meanings))
    assert is_form == pytest.approx([0, 0, 0, 1, 1, 1, 0])
    assert forms[0] == forms[1] == forms[2] > 0 and not forms[3:].any()


def test_the_links_are_the_true_ones(planted, tmp_path, capsys):
    ours = planted.sentences["aa"][:300]
    theirs, true = translate(planted, ours)
    paths = write_lines(tmp_path, aa=["", *ours], bb=[theirs[0], *theirs])
    main(["align-words", *(f"{language}={path}" for language, path in paths.items())])
    empty, *lines = capsys.readouterr().out.splitlines()
    found = {(n, link) for n, line in enumerate(lines) for link in line.split()}
    wanted = {(n, f"{i}-{j}") for n, links in enumerate(true) for i, j in links}
    assert empty == "" and len(found & wanted) > 0.95 * max(len(found), len(wanted))


def test_stems_link_forms_that_are_each_seen_once(planted, tmp_path):
    ours = planted.sentences["aa"][:300]
    endings = map("".join, product("bdfghjklmnprstvwz", repeat=3))
    theirs, true = translate(planted, ours)
    theirs = [" ".join(f"{w:x<4}{next(endings)}" for w in line[:-1].split()) for line in theirs]
    found = align_words(write_lines(tmp_path, aa=ours, bb=theirs))
    right = sum(len(set(a) & set(b)) for a, b in zip(found, true, strict=True))
    assert right > 0.8 * sum(map(len, true))


def test_tokenised_lines_are_written_and_nothing_is_overwritten(tmp_path, capsys):
    paths = write_lines(tmp_path, aa=["Go, dog!", "A dog."], bb=["Lauf Hund!", ""])
    given = ["align-words", *(f"{language}={path}" for language, path in paths.items())]
    main([*given, "--tokenised", str(tmp_path / "tokens.txt")])
    assert (tmp_path / "tokens.txt").read_text() == "go , dog ! ||| lauf hund !\na dog . ||| \n"
    with pytest.raises(SystemExit):
        main([*given, "--out", str(paths["aa"])])
    assert "exists already" in capsys.readouterr().err
