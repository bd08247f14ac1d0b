"""How the translator is trained, and how it searches."""

from dataclasses import dataclass

from mlm_clwe.settings import Count, CountOrZero, Settings, Share, Weight


@dataclass(frozen=True)
class TranslationSettings(Settings):
    """One set for all languages: a run has no true translations to tune the weights on."""

    words: Count = 20_000
    """Commonest words of each language that are trained. Rarer ones go by the lexicon alone."""
    candidates: Count = 10
    """Translations of each word that the lexicon gives to start with."""
    cognate_from: Share = 0.7
    """Share of their letters in which a rare word and another must agree to be a candidate too."""

    rounds: CountOrZero = 5
    """Of back-translation."""
    round_tokens: Count = 80_000
    """Text of each language that a round translates, drawn anew each time."""
    training_beam: Count = 6
    """Hypotheses in a stack while the text is translated."""
    seed: CountOrZero = 0
    """Of those draws."""
    discount: Share = 0.75
    """What each phrase pair's count gives up to the chances of its words."""

    order: Count = 4
    """Of the n-gram language model."""
    lm_tokens: Count = 5_000_000
    """Most text to estimate it from."""

    beam: Count = 40
    """Hypotheses in a stack."""
    options: Count = 10
    """Translations that are tried for a phrase."""
    distortion_limit: CountOrZero = 6
    """How many words ahead of the first untranslated one a phrase may end."""
    lm_weight: Weight = 0.5
    """Of the language model's log chance."""
    table_weight: Weight = 0.2
    """Of each of a phrase pair's four log chances."""
    phrase_bonus: Weight = 0.2
    """For each phrase that is used."""
    reordering_weight: Weight = 0.2
    """Of the log chance that a phrase pair follows, or swaps with, its neighbour."""
    distortion_weight: Weight = 0.1
    """Penalty for each word that is jumped over."""
