"""Two spaces that differ by a known map, so that row i translates row i."""

import torch
from torch.nn.functional import normalize

from mlm_clwe.retrieval import csls


def planted(words=300, dimensions=16, noise=0.02, turn=None, clusters=0):
    """Skewed, stretched vectors, as real ones are. `turn` bounds the rotation's angles."""
    generator = torch.Generator().manual_seed(0)
    if clusters:  # of falling sizes, so that no rotation maps the cloud onto itself
        centres = torch.randn(clusters, dimensions, generator=generator)
        sizes = 1 / torch.arange(1, clusters + 1)
        source = centres[torch.multinomial(sizes, words, True, generator=generator)]
        source = normalize(source + 0.5 * torch.randn(words, dimensions, generator=generator))
    else:
        source = torch.empty(words, dimensions).exponential_(generator=generator) - 1
        source = normalize(source * torch.linspace(1, 0.4, dimensions))
    square = torch.randn(dimensions, dimensions, generator=generator)
    if turn is None:
        rotation = torch.linalg.qr(square).Q
    else:
        skew = square - square.T
        rotation = torch.matrix_exp(turn * skew / torch.linalg.matrix_norm(skew, 2))
    errors = noise * torch.randn(words, dimensions, generator=generator)
    return source, normalize(source @ rotation + errors)


def true_pairs(count):
    return torch.arange(count)[:, None].repeat(1, 2)


def accuracy(source, target):
    found = csls.search_both(csls.unit_tensor(source), csls.unit_tensor(target))[0].indices
    return float((found[:, 0].cpu() == torch.arange(len(source))).float().mean())
