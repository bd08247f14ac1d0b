import numpy as np
import pytest

from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.lm import plan as planning
from mlm_clwe.lm.plan import STEPS_PER_ROUND, BatchPlan, Budget, gather
from mlm_clwe.lm.settings import TrainingSettings


def numbered_corpus(sentences, longest=20):
    """Every token is the number of its sentence."""
    lengths = np.random.default_rng(sentences).integers(1, longest + 1, sentences)
    tokens = np.arange(sentences, dtype=np.int32).repeat(lengths)
    return Corpus("xx", [], np.empty(0), 0, tokens, np.r_[0, lengths.cumsum()])


def make_plan(*sizes, seed=0, **settings):
    return BatchPlan([numbered_corpus(size) for size in sizes], TrainingSettings(**settings), seed)


def drawn(plan, language, steps):
    return np.concatenate([plan[step][language] for step in range(steps)])


@pytest.mark.parametrize("blocks", [2**20, 64])
def test_a_pass_sees_every_sentence_once_but_the_held_out(blocks, monkeypatch):
    monkeypatch.setattr(planning, "MAX_SHUFFLED_BLOCKS", blocks)
    plan = make_plan(647, 647, batch_sentences=5)
    assert len(plan.held_out[0]) == 7
    seen = np.r_[drawn(plan, 0, 2 * STEPS_PER_ROUND), plan.held_out[0]]
    assert sorted(seen) == list(range(647))


def test_a_step_depends_on_the_seed_and_not_on_the_steps_before():
    walked, jumped, other = make_plan(300, 200), make_plan(300, 200), make_plan(300, 200, seed=1)
    drawn(walked, 0, 400)
    assert all(map(np.array_equal, walked[150], jumped[150]))
    assert not np.array_equal(jumped[150][0], other[150][0])


@pytest.mark.parametrize(("temperature", "ratio"), [(1, 16), (2, 4), (4, 2)])
def test_temperature_sets_each_languages_share(temperature, ratio):
    plan = make_plan(8000, 500, temperature=temperature)
    large, small = (
        corpus.lengths(drawn(plan, language, STEPS_PER_ROUND)).sum()
        for language, corpus in enumerate(plan.corpora)
    )
    assert large / small == pytest.approx(ratio, rel=0.1)
    assert (large + small) / STEPS_PER_ROUND == pytest.approx(plan.budget.tokens_per_step, rel=0.05)


def test_every_language_is_in_every_step_however_small():
    plan = make_plan(5000, 20, batch_tokens=16, temperature=1)
    assert all(len(sentences) for step in range(200) for sentences in plan[step])


def test_length_buckets_match_across_languages():
    def spread(plan):
        steps = (map(Corpus.lengths, plan.corpora, plan[step]) for step in range(STEPS_PER_ROUND))
        return np.mean([np.ptp(np.concatenate(list(lengths))) for lengths in steps])

    assert spread(make_plan(3000, 2000, length_buckets=True)) < 2
    assert spread(make_plan(3000, 2000, length_buckets=False)) > 15


def test_the_length_of_training_follows_its_rule():
    def tokens(size, languages=2, **settings):
        budget = Budget([size] * languages, [size // 10] * languages, TrainingSettings(**settings))
        return pytest.approx(budget.steps * budget.tokens_per_step, rel=0.01)

    assert tokens(10**6, effort=4) == 4 * 2e6
    assert tokens(16 * 10**6, effort=4) == 2 * 32e6
    assert tokens(10**6, languages=10, effort=4) == 4 * 10e6
    assert tokens(16 * 10**6, epochs=3) == 3 * 32e6
    assert tokens(10**9, max_tokens=10**7) == 1e7


def test_gather_reads_whole_sentences():
    corpus, numbers = numbered_corpus(50), np.array([49, 0, 7])
    ids, lengths = gather(corpus, numbers).flatten()
    assert ids.tolist() == numbers.repeat(np.diff(corpus.offsets)[numbers]).tolist()
    assert lengths.sum() == len(ids)
