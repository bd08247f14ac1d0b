"""Bilingual lexicon induction: score word translation against a dictionary."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from mlm_clwe.errors import ClweError
from mlm_clwe.evaluation.ranking import Ranking, rank, select_rows
from mlm_clwe.evaluation.spaces import Space, Vectors, match_dictionary, open_lexicon, open_pair
from mlm_clwe.evaluation.statistics import bootstrap_interval, percent
from mlm_clwe.io.files import PathLike
from mlm_clwe.io.lexicon import Lexicon, Match, read_lexicon, word_finder
from mlm_clwe.retrieval.settings import RetrievalSettings, Rule
from mlm_clwe.run.answers import Answers
from mlm_clwe.run.run import Run
from mlm_clwe.text.policy import TextPolicy

CUT_OFFS = (1, 5, 10)
BAND_EDGES = (0, 250, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000)
# Exact CSLS over a large vocabulary is fast only while few candidates are wanted.
_LARGE_VOCABULARY = 50_000
_MISSING_EXAMPLES = 10


def evaluate(
    source: Vectors | Run,
    target: Vectors | None = None,
    dictionary: Lexicon | PathLike | None = None,
    *,
    languages: tuple[str | None, str | None] = (None, None),
    retrieval: RetrievalSettings | Rule = "csls",
    seed_dictionary: Lexicon | PathLike | None = None,
    closed_list: bool = False,
    depth: int | None = None,
    device: str = "auto",
) -> dict[str, Any]:
    """Translate the dictionary's source words and score the result, in per cent.

    Give two sets of vectors, or a run (with `languages`, if not its first two). As in VecMap,
    any listed translation counts, and a query is left out unless it and one of its translations
    have vectors. `closed_list` limits both vocabularies to the dictionary's words, as Wada, Iwata
    and Matsumoto do. MRR and MAP follow the ranking down to `depth`.
    """
    if dictionary is None:
        raise ClweError("evaluate needs a dictionary: evaluate(run, dictionary=PATH)")
    if depth is not None and depth < max(CUT_OFFS):
        raise ClweError(f"the depth must be {max(CUT_OFFS)} or more, not {depth}")
    settings = RetrievalSettings(retrieval) if isinstance(retrieval, str) else retrieval
    left, right = open_pair(source, target, languages)
    given = seed_dictionary or _given_pairs(left, right)
    seed = open_lexicon(given, (left, right))
    match = match_dictionary(dictionary, left, right)
    ranking = _rank_match(left, right, match, closed_list, depth, settings, device)
    hits, answers = ranking.hits(), match.answers()
    total = len(hits) + sum(map(len, match.missing.values()))
    own_row = word_finder(right.embeddings.words, right.policy)
    copies = np.array([own_row(left.embeddings.words[row]) in answers[row] for row in answers])
    scores = {
        "source": left.language,
        "target": right.language,
        "retrieval": settings.rule,
        **{f"p_at_{k}": percent(ranking.hits(k)) for k in CUT_OFFS},
        "mrr": percent(ranking.reciprocal_ranks()),
        "map": percent(ranking.average_precisions()),
        "coverage": percent(len(hits) / total),
        "p_at_1_all_queries": percent(hits.sum() / total),
        "p_at_1_interval": bootstrap_interval(hits),
        "queries": len(hits),
        "candidates": len(set(match.pairs[:, 1])) if closed_list else len(right.embeddings),
        "depth": ranking.candidates.shape[1],
        "without_identical": _part(hits[~copies]),
        "bands": _bands(ranking),
        "missing": {
            cause: {"queries": len(words), "examples": words[:_MISSING_EXAMPLES]}
            for cause, words in match.missing.items()
        },
    }
    if seed:
        scores["seed_overlap"] = _seed_overlap(seed, left, right, match, ranking)
    return scores


def _rank_match(
    left: Space,
    right: Space,
    match: Match,
    closed_list: bool,
    depth: int | None,
    settings: RetrievalSettings,
    device: str,
) -> Ranking:
    source, target = left.embeddings, right.embeddings
    depth = depth or (100 if len(target) <= _LARGE_VOCABULARY else max(CUT_OFFS))
    if not closed_list:
        return rank(source, target, match.answers(), depth, settings, device)
    (source_rows, queries), (target_rows, answers) = (
        np.unique(column, return_inverse=True) for column in match.pairs.T
    )
    source, target = select_rows(source, source_rows), select_rows(target, target_rows)
    listed = Match(np.stack([queries, answers], axis=1), match.missing)
    found = rank(source, target, listed.answers(), depth, settings, device)
    candidates = np.where(found.candidates < 0, -1, target_rows[found.candidates])
    return Ranking(source_rows[found.queries], candidates, found.correct, found.answers)


def _part(hits: np.ndarray) -> dict[str, Any]:
    """P@1 on some of the queries; `None` if there are none."""
    if not len(hits):
        return {"queries": 0, "p_at_1": None, "p_at_1_interval": None}
    interval = bootstrap_interval(hits)
    return {"queries": len(hits), "p_at_1": percent(hits), "p_at_1_interval": interval}


def _bands(ranking: Ranking) -> list[dict[str, Any]]:
    """P@1 by the query's frequency rank, which is its row."""
    last = int(ranking.queries.max()) + 1
    edges = [edge for edge in BAND_EDGES if edge < last] + [last]
    return [
        {"ranks": [low + 1, high], **_part(ranking.hits()[inside])}
        for low, high in pairwise(edges)
        if (inside := (low <= ranking.queries) & (ranking.queries < high)).any()
    ]


def _given_pairs(left: Space, right: Space) -> Lexicon:
    """What a run was told is right, by `train --dictionary` or in a review."""
    told = Answers.load(left.run.folder).between(left.language, right.language) if left.run else {}
    return Lexicon([(word, other) for word in told for other in told[word] if told[word][other]])


def _seed_overlap(
    seed: Lexicon, left: Space, right: Space, match: Match, ranking: Ranking
) -> dict[str, Any]:
    """What the test shares with the pairs that the method was given."""
    find_source = word_finder(left.embeddings.words, left.policy)
    find_target = word_finder(right.embeddings.words, right.policy)
    given = {(find_source(source), find_target(target)) for source, target in seed.pairs}
    seen = np.isin(ranking.queries, [row for row, _ in given if row is not None])
    return {
        "pairs": len(given & set(map(tuple, match.pairs.tolist()))),
        "queries": int(seen.sum()),
        "unseen": _part(ranking.hits()[~seen]),
    }


def evaluate_lexicon(
    induced: Lexicon | PathLike, gold: Lexicon | PathLike, languages: Sequence[str] = ("", "")
) -> dict[str, Any]:
    """Precision, recall and F1 of induced pairs, in per cent.

    A pair whose source word the gold list lacks cannot be judged, so it is left out.
    `languages` decide the letter case, and which of two headed columns is the source.
    """
    policies = [TextPolicy(language) for language in languages]
    lexicons = (
        given if isinstance(given, Lexicon) else read_lexicon(given, languages=languages)
        for given in (induced, gold)
    )
    proposed, truth = (lexicon.normalised(*policies) for lexicon in lexicons)
    sources = {source for source, _ in truth.pairs}
    judged = {pair for pair in proposed.pairs if pair[0] in sources}
    if not judged:
        raise ClweError(
            f"{proposed.name}: none of its source words is a source word of {truth.name}; "
            "are the columns swapped?"
        )
    right = len(judged.intersection(truth.pairs))
    return {
        "precision": percent(right / len(judged)),
        "recall": percent(right / len(truth)),
        "f1": percent(2 * right / (len(judged) + len(truth))),
        "judged_pairs": len(judged),
        "unjudged_pairs": len(proposed) - len(judged),
        "gold_pairs": len(truth),
    }
