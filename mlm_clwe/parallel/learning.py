"""The two stages that read translated lines: before the anchors, and after the fusion."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from mlm_clwe.anchors.links import Links
from mlm_clwe.anchors.settings import AnchorSettings
from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.embeddings import Embeddings
from mlm_clwe.parallel.aligner import Aligner, Prior
from mlm_clwe.parallel.scores import Forms, LinkScores, association
from mlm_clwe.parallel.settings import ParallelSettings
from mlm_clwe.parallel.tuning import CANDIDATES, tune
from mlm_clwe.retrieval.csls import penalties, scaling, unit_tensor
from mlm_clwe.retrieval.topk import Matches, tiles, top_k
from mlm_clwe.tensors import Sparse


def count_links(
    pair: Sequence[Corpus], settings: ParallelSettings, prior: Prior | None = None
) -> Sparse:
    """[words, other words]: how often the lines of two corpora link them."""
    aligner = Aligner(
        [each.parallel for each in pair if each.parallel], settings, settings.max_lines
    )
    aligner.train(prior)
    return aligner.counts()


def aligned_pairs(corpora: Sequence[Corpus], settings: ParallelSettings) -> dict[str, Links]:
    """The vocabulary words that the lines link, for each language that shares them with the hub."""
    hub, found = corpora[0], {}
    for corpus in corpora[1:]:
        if hub.parallel and corpus.parallel:
            shares = association(count_links([hub, corpus], settings))
            entries = shares[: hub.size, : corpus.size].tocoo()
            links = Links(np.stack(entries.coords, axis=1).astype(np.int64), entries.data)
            found[corpus.language] = links.where(links.weights > settings.anchor_from).merged()
    return found


def follow_lines(
    corpora: Sequence[Corpus],
    embeddings: Sequence[Embeddings],
    settings: ParallelSettings,
    counting: AnchorSettings,
    device: torch.device,
) -> list[Embeddings]:
    """Vectors that translate as the lines do. Those of the first language with lines stay."""
    results = list(embeddings)
    numbers = [number for number, corpus in enumerate(corpora) if corpus.parallel]
    for number in numbers[1:] if settings.steps else ():
        both = numbers[0], number
        pair = [replace(corpora[n], size=min(corpora[n].size, settings.words)) for n in both]
        fixed, moving = (unit_tensor(results[n].matrix[: settings.words], device) for n in both)
        wanted = _wanted(pair, [fixed, moving], settings, counting)
        matrix = results[number].matrix.copy()
        matrix[: len(moving)] = tune(fixed, moving, wanted, settings).cpu().numpy()
        results[number] = replace(results[number], matrix=matrix)
    return results


def _wanted(
    pair: Sequence[Corpus],
    vectors: Sequence[Tensor],
    settings: ParallelSettings,
    counting: AnchorSettings,
) -> list[Matches]:
    """Each side's best translations, by the vectors and the links together."""
    hubness = penalties(vectors[0], vectors[1])
    counts = count_links(pair, settings, _prior(vectors, hubness, settings.prior_temperature))
    tables = counts, counts.T.tocsr()
    forms = [Forms(corpus, links, counting) for corpus, links in zip(pair, tables, strict=True)]
    share = max(corpus.parallel_share for corpus in pair)

    def best(own: int, other: int) -> Matches:
        links = LinkScores(tables[own], forms[own], forms[other], share, settings)
        to_csls = scaling(hubness[own], hubness[other])

        def adjust(scores: Tensor, rows: slice, columns: slice) -> None:
            to_csls(scores, rows, columns)
            links.add_to(scores, rows, columns)

        return top_k(vectors[own], vectors[other], CANDIDATES, adjust)

    return [best(0, 1), best(1, 0)]


def _prior(vectors: Sequence[Tensor], hubness: Sequence[Tensor], temperature: float) -> Prior:
    """Words with like vectors are likelier to be linked. Those without any are neutral."""

    def of_pairs(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
        ratios = np.ones(len(ours), np.float32)
        means = [np.zeros(len(each), np.float32) for each in vectors]
        for scores, rows, columns in tiles(vectors[0], vectors[1], scaling(*hubness)):
            odds = scores.div_(2 * temperature).exp_().cpu().numpy()
            means[0][rows] += odds.sum(axis=1) / len(means[1])
            means[1][columns] += odds.sum(axis=0) / len(means[0])
            inside = (rows.start <= ours) & (ours < rows.stop)
            inside &= (columns.start <= theirs) & (theirs < columns.stop)
            ratios[inside] = odds[ours[inside] - rows.start, theirs[inside] - columns.start]
        known = (ours < len(means[0])) & (theirs < len(means[1]))
        ratios[known] /= np.sqrt(means[0][ours[known]] * means[1][theirs[known]])
        return ratios

    return of_pairs
