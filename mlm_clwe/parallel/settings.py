"""How translated lines are aligned, and how far the vectors follow them."""

from dataclasses import dataclass

from mlm_clwe.settings import Count, CountOrZero, Positive, Settings, Share, Weight


@dataclass(frozen=True)
class ParallelSettings(Settings):
    """Learning from the lines of `--parallel`. Without those, none of this matters."""

    max_lines: Count = 100_000
    """Most lines to align in training; more are sampled evenly."""
    max_words: Count = 400
    """A line with more words than this is not aligned."""

    bag_rounds: Count = 3
    """Rounds of EM without word order, as in IBM Model 1."""
    hmm_rounds: Count = 4
    """Rounds of EM with the hidden Markov model."""
    prefix_letters: Count = 4
    """Words that start with so many like letters share their links, and so with one more."""
    core_letters: Count = 4
    """So do words with one core: their run of so many letters that looks most like a stem."""
    smoothing: Positive = 1.0
    """Links that a word must have before they count as much as the prior."""
    left_out: Share = 0.8
    """How far a line's own links are left out when it is aligned anew."""
    null_odds: Positive = 0.25
    """Odds that a word translates none of the other line's."""
    prior_temperature: Positive = 0.1
    """Softness of the prior that the vectors give the last alignment."""

    anchor_from: Share = 0.1
    """Least share of their links that two words must have with each other to be an anchor."""

    words: Count = 10_000
    """Frequent words of each language whose vectors follow the links."""
    ngram_weight: Weight = 0.45
    """Weight, beside 1 for CSLS, of being spelt like the words that a word is linked to."""
    more_ngram_weight: Weight = 0.6
    """What is added to that, times the share of a language's text that the lines make up."""
    relative_weight: Weight = 0.55
    """Weight of the links between two words and between their relatives."""
    stem_weight: Weight = 0.7
    """Weight, times that share, of standing inside the words that a word is linked to."""
    form_weight: Weight = 0.55
    """Penalty for translating a base form by a word that is another word with affixes."""
    family_weight: Weight = 0.05
    """Weight, for a base form, of the log of the number of forms that its translation has."""
    form_slope: Weight = 2.0
    """How fast both fade as the word to translate looks more like a form itself."""
    frequency_weight: Weight = 0.025
    """Weight of a translation's log frequency."""
    exposure_weight: Weight = 0.2
    """Penalty for standing mostly in the lines, where a word gathers links by chance too."""
    target_temperature: Positive = 0.1
    """Softness of the translations that those scores give."""
    temperature: Positive = 0.05
    """Softness of the vectors' own translations, which are drawn towards those."""
    backward_weight: Weight = 0.5
    """Weight of translating into the first language, beside 1 for translating out of it."""
    steps: CountOrZero = 8
    """Steps of gradient descent; 0 leaves the vectors as the anchors and the LSTM made them."""
    learning_rate: Positive = 0.15
    """Of the first step. It falls linearly."""
