"""Runs made from planted vectors, with no training."""

from dataclasses import replace

import numpy as np

from mlm_clwe.embeddings import Embeddings
from mlm_clwe.run.write import write_results
from mlm_clwe.text.policy import TextPolicy

ENGLISH = ["the", "dog", "horse", "girl", "=", *(f"e{number}" for number in range(195))]
GERMAN = ["der", "hund", "pferd", "mädchen", "@", *(f"d{number}" for number in range(195))]


def planted_spaces(noise=0.5):
    """Word i of one language translates word i of the other."""
    rng = np.random.default_rng(0)
    meanings = rng.normal(size=(len(ENGLISH), 32))
    return [
        Embeddings(language, words, meanings + noise * rng.normal(size=meanings.shape))
        for language, words in (("en", ENGLISH), ("de", GERMAN))
    ]


def write_run(folder, spaces, policies=None, corpora=None):
    policies = policies or {space.language: TextPolicy() for space in spaces}
    spaces = [replace(space, policy=policies[space.language]) for space in spaces]
    return write_results(folder, spaces, {"processes": 1}, corpora)


def planted_run(folder):
    return write_run(folder, planted_spaces())
