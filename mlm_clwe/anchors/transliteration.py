"""An edit model of how one language spells another's names, in Latin letters.

A hub letter is dropped or becomes one letter, which an inserted one may follow. The other word may
have affixes around the name. A pair is scored against the other language's own letter bigrams, so
the score is a log odds.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import pad

from mlm_clwe.anchors.spelling import SOUND_CLASSES, romanised

_LETTERS = "`abcdefghijklmnopqrstuvwxyz"  # the first is no letter: it pads, and stands for a drop
_UNSTABLE = "aeiouyhw"  # scripts add and omit these most readily
_LONGEST = 13
_AFFIX_CHANCE, _AFFIX_DECAY = 0.3, 0.5  # of having one, and of each of its letters
_PRIOR_CHANGES, _PRIOR_INSERTIONS = 5, 50  # observations that the first guesses are worth
_BLOCK = 8000


def _coded(words: Sequence[str]) -> Tensor:
    spelt = (romanised(word)[:_LONGEST].ljust(_LONGEST, _LETTERS[0]) for word in words)
    return torch.tensor([list(map(_LETTERS.index, word)) for word in spelt])


def _first_guess() -> tuple[Tensor, Tensor]:
    """A letter mostly stays, or keeps its sound class."""
    classes = [letter.translate(SOUND_CLASSES) for letter in _LETTERS]
    alike = torch.tensor([[float(ours == theirs) for theirs in classes] for ours in classes])
    unstable = torch.tensor([float(letter in _UNSTABLE) for letter in _LETTERS])
    changes = 0.01 + 3 * torch.eye(len(_LETTERS)) + alike + 0.3 * unstable.outer(unstable)
    changes[:, 0] = 0.1 + 2 * unstable
    return changes / changes.sum(1, keepdim=True), pad(0.002 + 0.02 * unstable[1:], (1, 0))


def _affix(lengths: Tensor) -> Tensor:
    return torch.where(lengths == 0, 1, _AFFIX_CHANCE * _AFFIX_DECAY**lengths) * (lengths >= 0)


class EditModel:
    """Pairs are [n, 2] rows of `ours` and `theirs`."""

    def __init__(self, ours: Sequence[str], theirs: Sequence[str]) -> None:
        self._ours, self._theirs = _coded(ours), _coded(theirs)
        self.lengths = (self._ours > 0).sum(1), (self._theirs > 0).sum(1)
        self._changes, self._insertions = self._guess = _first_guess()
        size, before = len(_LETTERS), pad(self._theirs, (1, -1))
        bigrams = torch.bincount((before * size + self._theirs).ravel(), minlength=size**2)
        bigrams = bigrams.view(size, size)[:, 1:] + 1.0
        # One over each letter's chance after the one before it; 0 past a word's end.
        self._surprise = pad(bigrams.sum(1, keepdim=True) / bigrams, (1, 0))[before, self._theirs]

    def log_odds(self, pairs: Tensor) -> Tensor:
        tables = self._changes, self._insertions
        return torch.cat([self._forward(part, *tables) for part in pairs.split(_BLOCK)])

    @torch.enable_grad()
    def update(self, pairs: Tensor, weights: Tensor) -> None:
        """One step of EM. An edit's chance times its gradient is its expected count."""
        tables = [each.clone().requires_grad_() for each in (self._changes, self._insertions)]
        slopes = torch.autograd.grad(self._forward(pairs, *tables) @ weights, tables)
        changes = self._changes * slopes[0] + _PRIOR_CHANGES * self._guess[0]
        insertions = self._insertions * slopes[1] + _PRIOR_INSERTIONS * self._guess[1]
        letters = self.lengths[0][pairs[:, 0]].float() @ weights
        self._changes = changes / changes.sum(1, keepdim=True)
        self._insertions = insertions / (letters + _PRIOR_INSERTIONS)

    def _forward(self, pairs: Tensor, changes: Tensor, insertions: Tensor) -> Tensor:
        """Sums over all edits. `odds[:, n]` is for having written their first n letters."""
        rows, columns = pairs.T
        theirs, surprise = self._theirs[columns], self._surprise[columns]
        places = torch.arange(_LONGEST + 1)
        odds, inserted = _affix(places).expand(len(pairs), -1), insertions[theirs] * surprise
        no_insertion = 1 - insertions.detach().sum()
        for letter in self._ours[rows].T:
            chances = changes[letter]
            changed = odds[:, :-1] * chances.gather(1, theirs) * surprise
            after = odds * chances[:, :1] + pad(changed, (1, 0))
            after = after * no_insertion + pad(after[:, :-1] * inserted, (1, 0))
            odds = torch.where(letter[:, None] > 0, after, odds) + 1e-20
        return ((odds * _affix(self.lengths[1][columns, None] - places)).sum(1) + 1e-20).log()
