"""A made-up language whose stems each keep to a topic."""

from collections import Counter

import numpy as np
import pytest
import torch

from mlm_clwe.anchors.anchors import Anchors
from mlm_clwe.anchors.links import Links
from mlm_clwe.anchors.settings import AnchorSettings
from mlm_clwe.anchors.stems import in_base_forms
from mlm_clwe.anchors.views import Side, pair_views
from mlm_clwe.corpus.corpus import Vocabulary
from mlm_clwe.refine.settings import RefineSettings
from mlm_clwe.refine.traits import Traits
from tests.anchors.test_distant import spell

SETTINGS, CPU = AnchorSettings(), torch.device("cpu")
STEMS = spell(150, np.random.default_rng(0))
CASES = ["{}", "{}lar", "{}dan", "{}lardan", "wa{}"]


def corpus_in(forms, language="bb", more=()):
    rng = np.random.default_rng(1)
    sentences = [
        [
            forms[min(rng.geometric(0.4), len(forms)) - 1].format(STEMS[stem % len(STEMS)])
            for stem in topic + rng.integers(6, size=10)
        ]
        for topic in rng.integers(len(STEMS), size=1500)
    ] + [list(more)]
    words, counts = zip(*Counter(w for each in sentences for w in each).most_common(), strict=True)
    counts = np.array(counts)
    return Vocabulary(language, words, counts, int((counts >= 5).sum())).encode(sentences)


def side_of(corpus):
    return Side(corpus, 1000, np.empty(0, np.int64), SETTINGS, CPU)


def bases_in(corpus):
    return dict(zip(corpus.words, np.array(corpus.words)[side_of(corpus).bases], strict=True))


@pytest.mark.parametrize("forms", [CASES, ["{}a", "{}u", "{}om"]], ids=["added", "replaced"])
def test_the_forms_of_a_stem_share_one_base_and_other_stems_do_not(forms):
    bases = bases_in(corpus_in(forms))
    families = [{bases.get(form.format(stem)) for form in forms} - {None} for stem in STEMS]
    assert np.mean([len(each) == 1 for each in families]) > 0.95
    assert len(set().union(*families)) > 0.95 * len(STEMS)


def test_a_form_seen_once_finds_its_base_and_so_does_an_accent_but_no_number():
    accented = STEMS[1] + "\u0301"
    more = ["nuvola"] * 5 + ["nuvoladan", accented] + ["1990"] * 5 + ["1990dan"]
    bases = bases_in(corpus_in(CASES, more=more))
    assert [bases[word] for word in ("nuvoladan", accented, "1990dan")] == [
        "nuvola",
        STEMS[1],
        "1990dan",
    ]


@pytest.mark.parametrize("rich", [0, 1])
def test_only_the_language_with_more_forms_is_searched_in_base_forms(rich):
    corpora = [corpus_in(CASES if n == rich else ["{}"], name) for n, name in enumerate("ab")]
    known = np.array([[corpus.size - 1 for corpus in corpora]])
    views = next(pair_views(corpora, 1000, Anchors({}, {}, {"b": known}), SETTINGS, CPU))
    words, stems = views.matchers
    assert stems.sides[1 - rich] is words.sides[1 - rich]
    assert stems.sides[rich].corpus.size < 1.05 * len(STEMS) < words.sides[rich].corpus.size
    form = corpora[rich].words[known[0, rich]]
    assert stems.sides[rich].words[stems.known.pairs[0, rich]] in form

    ids = np.arange(len(STEMS))[:, None].repeat(2, axis=1)
    for matcher, links in zip(
        views.matchers, views.improve(views.in_each(Links.certain(ids)), 100), strict=True
    ):
        assert matcher.known.pairs[0].tolist() in links.pairs.tolist()


def test_a_rare_word_that_the_user_listed_stays_among_the_base_forms_and_no_other_joins():
    text = Vocabulary("bb", ["ev", "evler", "su", "dag"], np.array([9, 6, 1, 4]), 3)
    stems, ids = in_base_forms(text.encode([["evler", "dag", "su", "x"]]), np.array([0, 0, 2, 3]))
    assert (stems.vocabulary, ids.tolist()) == (["ev", "su"], [0, 0, 1])
    assert (stems.counts.tolist(), stems.tokens.tolist()) == ([15, 1, 4], [0, 2, 1, 3])


def test_languages_with_as_many_forms_are_searched_once():
    corpora = [corpus_in(CASES, name) for name in "ab"]
    assert len(next(pair_views(corpora, 1000, Anchors({}, {}), SETTINGS, CPU)).matchers) == 1


def test_a_base_form_takes_on_the_meaning_of_its_forms_if_the_language_inflects():
    corpus = corpus_in(CASES)
    traits, meanings = Traits.of(side_of(corpus)), torch.eye(corpus.size)
    base, form, other = map(corpus.words.index, (STEMS[0], STEMS[0] + "lar", STEMS[1]))
    joined = traits.with_family(meanings, 1.5, RefineSettings())
    assert joined[base, form] > joined[form, base] > 0 == joined[base, other]
    assert torch.equal(traits.with_family(meanings, 0.0, RefineSettings()), meanings)
