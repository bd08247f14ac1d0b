"""Word order, learnt for each paired context word.

`in` stands before its noun and Turkish `içinde` after it, so for that pair the hub's left
neighbour must be compared with the other language's right one.
"""

import torch
from torch import Tensor
from torch.nn.functional import normalize

from mlm_clwe.anchors.links import Links
from mlm_clwe.anchors.profiles import Profiles


def position_mixtures(
    hub: Profiles, other: Profiles, contexts: Links, words: Links
) -> tuple[Tensor, Tensor]:
    """For each side, [contexts, 4, 4] matrices that take its positions to shared ones.

    Two positions are compared as far as they correlate over the paired `words`, for that context
    and for all contexts together.
    """

    def standardised(profiles: Profiles, side: int) -> Tensor:
        values = profiles.positions[:, contexts.pairs[:, side]][:, :, words.pairs[:, side]].float()
        return normalize((values - values.mean(2, keepdim=True)) * words.scale(values), dim=2)

    agreement = torch.einsum("acw,bcw->cab", standardised(hub, 0), standardised(other, 1))
    weights = contexts.scale(agreement).square()
    agreement += torch.einsum("c,cab->ab", weights / (weights.sum() + 1e-9), agreement)
    shares = agreement.clamp(min=0).square()
    shares /= (shares.sum((1, 2), keepdim=True) + 1e-9).sqrt()
    scale = (shares.sum(2) + 1e-7).sqrt()
    return torch.diag_embed(scale), shares / scale[:, :, None]
