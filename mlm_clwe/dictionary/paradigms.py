"""The forms of each word, found by average-link clustering, and the one that heads them."""

import heapq
import math

from mlm_clwe.dictionary.alternations import WordPairs, related_pairs
from mlm_clwe.embeddings import Embeddings
from mlm_clwe.run.confidence import logistic

# Of the log odds that two words share a lemma. Fitted by scripts/benchmark_headwords.py.
WEIGHTS = {
    "bias": -3.4,
    "cosine": 3.56,
    "alternation_cosine": 1.78,
    "overlap": 0.43,
    "productivity": 0.51,
    "richness": 1.82,
    "stem_words": -0.09,
    "length_gap": -0.16,
    "rank_gap": 0.23,
    "end_share": 0.34,
    "closest_cosine": -0.64,
    "size": -1.13,
    "agglutination": 1.8,
}
_THRESHOLD, _NEGLIGIBLE = 0.58, 0.05
# A headword is short, common, and surely related to the other forms. The weights are in letters.
_RARITY, _CENTRALITY = 1.0, 20.0

Links = list[dict[int, float]]


def _links(size: int, pairs: WordPairs) -> Links:
    chances = logistic(pairs.features, WEIGHTS)
    kept = chances > _NEGLIGIBLE
    links: Links = [{} for _ in range(size)]
    columns = (column[kept].tolist() for column in (pairs.commoner, pairs.rarer, chances))
    for first, second, chance in zip(*columns, strict=True):
        links[first][second] = links[second][first] = max(chance, links[first].get(second, 0))
    return links


def _clusters(links: Links) -> list[list[int]]:
    """Join groups while their words' mean chance is high enough. Uses up `links`."""
    groups = [[row] for row in range(len(links))]
    queue: list[tuple[float, int, int]] = []

    def mean(first: int, second: int) -> float:
        return links[first][second] / (len(groups[first]) * len(groups[second]))

    def offer(group: int) -> None:
        for other in links[group]:
            if (chance := mean(group, other)) > _THRESHOLD:
                heapq.heappush(queue, (-chance, min(group, other), max(group, other)))

    for group in range(len(links)):
        offer(group)
    while queue:
        cost, kept, joined = heapq.heappop(queue)
        if joined not in links[kept] or mean(kept, joined) != -cost:
            continue  # one of the two has changed since
        groups[kept], groups[joined] = groups[kept] + groups[joined], []
        del links[kept][joined], links[joined][kept]
        while links[joined]:
            other, total = links[joined].popitem()
            del links[other][joined]
            links[kept][other] = links[other][kept] = links[kept].get(other, 0) + total
        offer(kept)
    return [sorted(group) for group in groups if group]


def find_paradigms(embeddings: Embeddings) -> dict[str, list[str]]:
    """Each headword with its forms, itself among them. Both follow the vocabulary's order."""
    words = embeddings.words
    links = _links(len(words), related_pairs(embeddings))

    def headword(rows: list[int]) -> str:
        def cost(row: int) -> float:
            centrality = sum(links[row].get(other, 0) for other in rows) / len(rows)
            return len(words[row]) + _RARITY * math.log(row + 1) - _CENTRALITY * centrality

        return words[min(rows, key=cost)]

    groups = _clusters([dict(each) for each in links])
    return {headword(rows): [words[row] for row in rows] for rows in groups}


def headword_of(paradigms: dict[str, list[str]]) -> dict[str, str]:
    return {form: headword for headword, forms in paradigms.items() for form in forms}
