"""A small model and batch for the tests of the network."""

import numpy as np
import torch

from mlm_clwe.corpus.corpus import Vocabulary
from mlm_clwe.lm.network import MultilingualLM
from mlm_clwe.lm.settings import ModelSettings
from mlm_clwe.lm.walk import Sentences

ENGLISH = ["the", "a", "nation", "cat", "dog", "station", "runs", "house", "red", "mouse"]
ENGLISH += ["nations", "xq"]  # Rare: one shares n-grams with other words, one does not.
FRENCH = ["le", "un", "nation", "chat", "chien", "station", "court", "maison", "rouge", "stations"]
VOCABULARIES = [
    Vocabulary("en", ENGLISH, 120 // np.arange(1, 13), 10),
    Vocabulary("fr", FRENCH, 100 // np.arange(1, 11), 9),
]
PAPER = {
    "layers": 2,
    "tied": False,
    "projection": False,
    "output_bias": False,
    "hidden_size": 8,
    "embedding_dropout": 0,
    "subwords": "none",
    "negatives": 0,
}
VARIANTS = {
    "default": {},
    "deep": {"layers": 2},
    "paper": PAPER,
    "pieces": {"subwords": "pieces", "max_subwords": 30, "output_bias": False, "negatives": 0},
    "paced-parts": {"drop_parts": True, "subword_pace": 2},
    "untied-sampled": {"tied": False},
}


def make_model(seed=0, **changes):
    torch.manual_seed(seed)
    small = {"embedding_size": 8, "hidden_size": 6, "negatives": 5, "init_range": 0.5}
    model = MultilingualLM(VOCABULARIES, ModelSettings(**small | changes))
    pairs = torch.tensor([[0, 0], [3, 3], [4, 4], [1, 1], [1, 0]])
    model.set_anchors({1: pairs}, {1: torch.tensor([1, 0.9, 0.8, 0.6, 0.2])})
    return model


def pad(sentences, filler=0, extra=0):
    longest = max(map(len, sentences)) + extra
    rows = [sentence + [filler] * (longest - len(sentence)) for sentence in sentences]
    return Sentences(torch.tensor(rows), torch.tensor([len(each) for each in sentences]))


TEXT = [[[0, 3, 6], [1, 8, 10, 12, 11, 4], [7]], [[0, 4, 6, 9], [1, 10]]]
BATCH = [pad(sentences) for sentences in TEXT]


def collate(model, batch=BATCH, **options):
    """In training, torch's seed decides the collator's draws too."""
    random = np.random.default_rng(int(torch.randint(2**31, ()))) if model.training else None
    return model.collator(batch, random, **options).to(model.table.weight.device)


def losses_of(model, batch=BATCH, **options):
    return model(collate(model, batch, **options))


def vectors_of(model, symbols):
    """As `model.table` gives them, but with gradients."""
    return torch.tensor(model.table.composition[symbols].toarray()) @ model.table.weight
