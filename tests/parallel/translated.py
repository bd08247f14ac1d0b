"""Translated lines with known links, between the planted languages."""

import random
import re

from tests.corpus.helpers import write


def translate(planted, lines, target="bb"):
    """Word for word, with each two neighbours swapped; and for each line, the true links."""
    words, translations, links = dict(planted.pairs("aa", target)), [], []
    for line in lines:
        own = re.findall(r"\w+", line.lower())
        order = sorted(range(len(own)), key=lambda place: place ^ 1)
        translations.append(" ".join(words[own[place]] for place in order) + ".")
        links.append(sorted((place, other) for other, place in enumerate(order)))
    return translations, links


def write_lines(folder, **lines):
    return {
        language: write(folder / f"lines.{language}.txt", "".join(f"{line}\n" for line in own))
        for language, own in lines.items()
    }


def shuffled(lines):
    return random.Random(0).sample(lines, len(lines))
