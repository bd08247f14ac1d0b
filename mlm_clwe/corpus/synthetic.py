"""Made-up languages with known translations, for the demo and for tests.

All are drawn from one hidden grammar, each independently, so no sentence translates another.
Words have Zipfian frequencies and their own preferences among the words that depend on them:
distribution alone identifies each word, as it does in real text.
"""

import random
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import PathLike, atomic_write
from mlm_clwe.text.languages import language_codes

_WORD_LIMITS = (30, 5000)
_FUNCTION_WORDS = {"determiner": 3, "preposition": 4, "conjunction": 2}
_CONTENT_SHARES = {"verb": 0.25, "adjective": 0.22, "adverb": 0.08}  # nouns take the rest
_MEANING_DIMENSIONS = 12
_SELECTIVITY = 3.0  # standard deviation of the log odds that a head gives its dependents
_CONSONANTS, _VOWELS = "bdfghjklmnprstvwz", "aeiou"

# A word of the hidden grammar, or punctuation.
Symbol = int | str


@dataclass(frozen=True)
class SyntheticLanguages:
    """Each language's text, and its words in an order that all the languages share."""

    sentences: dict[str, list[str]]
    words: dict[str, list[str]]

    def pairs(self, source: str, target: str) -> list[tuple[str, str]]:
        """The planted dictionary, commonest words first. A rare word may be absent from a text."""
        return list(zip(self.words[source], self.words[target], strict=True))

    def write(self, folder: PathLike) -> dict[str, str]:
        """Write `<language>.txt` for each language and return the paths."""
        paths = {language: str(Path(folder, f"{language}.txt")) for language in self.sentences}
        for language, path in paths.items():
            with atomic_write(path) as file:
                file.writelines(f"{sentence}\n" for sentence in self.sentences[language])
        return paths


def generate_languages(
    languages: Sequence[str] = ("aa", "bb"),
    words: int = 100,
    sentences: int = 1000,
    seed: int = 0,
    cognates: float = 0.2,
) -> SyntheticLanguages:
    """Generate `sentences` sentences of about 11 tokens in each language.

    A share `cognates` of each later language's words is spelt almost as in the first language.
    No word is spelt the same in two languages; only punctuation is shared.
    """
    if not _WORD_LIMITS[0] <= words <= _WORD_LIMITS[1]:
        raise ClweError("a synthetic language has {} to {} words".format(*_WORD_LIMITS))
    grammar = _Grammar(words, np.random.default_rng(seed))
    spellings: dict[str, list[str]] = {}
    texts: dict[str, list[str]] = {}
    uses = np.zeros(words)
    for position, language in enumerate(language_codes(languages)):
        rng = random.Random(f"{seed} {position}")
        speaker = _Speaker(grammar, rng, position)
        drawn = [speaker.sentence() for _ in range(sentences)]
        np.add.at(uses, [s for sentence in drawn for s in sentence if isinstance(s, int)], 1)
        spellings[language] = _spell(words, rng, list(spellings.values()), cognates)
        texts[language] = [_render(sentence, spellings[language]) for sentence in drawn]
    order = np.argsort(-uses, kind="stable")
    return SyntheticLanguages(
        texts, {language: [spelt[i] for i in order] for language, spelt in spellings.items()}
    )


class _Grammar:
    """Word classes and, for each role, how likely each word is beside each head."""

    def __init__(self, words: int, rng: np.random.Generator) -> None:
        content = words - sum(_FUNCTION_WORDS.values())
        sizes = _FUNCTION_WORDS | {name: round(s * content) for name, s in _CONTENT_SHARES.items()}
        sizes["noun"] = words - sum(sizes.values())
        ends = np.cumsum(list(sizes.values())).tolist()
        classes = {
            name: range(end - sizes[name], end) for name, end in zip(sizes, ends, strict=True)
        }
        meanings = rng.normal(size=(words, _MEANING_DIMENSIONS))
        meanings /= np.linalg.norm(meanings, axis=1, keepdims=True)
        roles = {name: name for name in sizes} | {"subject": "noun", "object": "noun"}
        self._roles: dict[str, tuple[range, np.ndarray]] = {}
        for role, word_class in roles.items():
            members = classes[word_class]
            taste = rng.normal(size=(_MEANING_DIMENSIONS, _MEANING_DIMENSIONS))
            odds = np.exp(_SELECTIVITY * meanings @ taste @ meanings[members].T)
            # One more row, for a word that has no head. Scaling the columns keeps Zipf's law.
            odds = np.vstack([odds / odds.mean(axis=0), np.ones(len(members))])
            cumulative = np.cumsum(odds / (np.arange(len(members)) + 2.7), axis=1)
            self._roles[role] = members, cumulative / cumulative[:, -1:]

    def draw(self, role: str, head: int | None, rng: random.Random) -> int:
        members, cumulative = self._roles[role]
        return members[bisect(cumulative[-1 if head is None else head], rng.random())]


class _Speaker:
    """Draws sentences in one language's word order, which follows from its position."""

    def __init__(self, grammar: _Grammar, rng: random.Random, position: int) -> None:
        self._grammar, self._rng = grammar, rng
        self._adjective_follows = position % 2 == 1
        self._adverb_follows = position % 4 >= 2

    def sentence(self) -> list[Symbol]:
        verb = self._draw("verb", None)
        symbols = self._clause(verb)
        if self._rng.random() < 0.25:
            symbols += [",", self._draw("conjunction", verb)]
            symbols += self._clause(self._draw("verb", verb))
        return symbols + self._rng.choices(".?!", weights=(8, 1.3, 0.7))

    def _draw(self, role: str, head: int | None) -> int:
        return self._grammar.draw(role, head, self._rng)

    def _modified(self, head: int, role: str, chance: float, follows: bool) -> list[Symbol]:
        if self._rng.random() >= chance:
            return [head]
        modifier = self._draw(role, head)
        return [head, modifier] if follows else [modifier, head]

    def _phrase(self, noun: int) -> list[Symbol]:
        words = self._modified(noun, "adjective", 0.55, self._adjective_follows)
        return [self._draw("determiner", noun), *words] if self._rng.random() < 0.6 else words

    def _clause(self, verb: int) -> list[Symbol]:
        object_ = self._draw("object", verb)
        symbols = [
            *self._phrase(self._draw("subject", verb)),
            *self._modified(verb, "adverb", 0.35, self._adverb_follows),
            *self._phrase(object_),
        ]
        if self._rng.random() < 0.45:
            place = self._draw("noun", object_)
            symbols += [self._draw("preposition", place), *self._phrase(place)]
        return symbols


def _spell(count: int, rng: random.Random, earlier: list[list[str]], cognates: float) -> list[str]:
    """New words from the language's own consonants; a cognate gains a last letter."""
    consonants = rng.sample(_CONSONANTS, 11)
    taken = {word for words in earlier for word in words}
    related = set(rng.sample(range(count), round(cognates * count))) if earlier else set()
    words: list[str] = []
    while len(words) < count:
        if len(words) in related:
            related.remove(len(words))
            word = earlier[0][len(words)] + rng.choice(consonants)
        else:
            is_function_word = len(words) < sum(_FUNCTION_WORDS.values())
            syllables = rng.randint(1, 2) if is_function_word else rng.randint(2, 4)
            word = "".join(rng.choice(consonants) + rng.choice(_VOWELS) for _ in range(syllables))
        if word not in taken:
            taken.add(word)
            words.append(word)
    return words


def _render(symbols: list[Symbol], words: list[str]) -> str:
    text = "".join(f" {words[s]}" if isinstance(s, int) else s for s in symbols)
    return text.lstrip().capitalize()
