"""How the counts and the LSTM are joined after training."""

from dataclasses import dataclass

from mlm_clwe.settings import Count, CountOrZero, Settings, Share, Weight


@dataclass(frozen=True)
class RefineSettings(Settings):
    """Self-learning on the trained vectors, and their fusion with the counts."""

    words: Count = 3000
    """Frequent words of the first language to match."""
    rounds: CountOrZero = 3
    """Rounds of matching with the LSTM's vectors and states as further evidence."""
    states_from: CountOrZero = 100_000
    """Tokens that every language needs for those rounds, and for the LSTM's states to count."""
    matched_lstm_weight: Weight = 0.2
    """Weight in those rounds of the cosine of the LSTM's vectors."""
    matched_states_weight: Weight = 0.2
    """Weight in those rounds of the cosine of its states, under a map fitted to the pairs."""
    predicted_weight: Weight = 0.35
    """Weight of the vector that a word's contexts predict, beside 1 for its own in the LSTM."""

    lstm_weight: Weight = 0.45
    """Weight in a word's meaning of the LSTM's vectors, beside 1 for the counts."""
    states_weight: Weight = 0.25
    """Weight in the meaning of the LSTM's mapped states."""
    family_share: Weight = 0.35
    """Share of all its forms in a base form's meaning, for each log unit of more forms."""
    max_family_share: Share = 0.55
    """The largest such share."""
    derived_family_share: Share = 0.4
    """How much of that share the other forms take."""
    spelling_dimensions: Count = 126
    """Dimensions of a final vector that hold its sound. Six more hold the traits below."""
    spelling_weight: Weight = 0.1
    """Weight of the sound, beside 1 for the meaning."""
    identical_weight: Weight = 0.4
    """Weight of being one string that two languages use about equally often, as names are."""
    frequency_weight: Weight = 0.12
    """Weight of frequency."""
    frequency_angle: Weight = 0.4
    """Radians between two words for each unit of log frequency."""
    family_frequency: Share = 0.6
    """How far a base form takes the frequency of all its forms, in a language with many."""
    burstiness_weight: Weight = 0.03
    """Weight of burstiness."""
    markedness_weight: Weight = 0.25
    """Weight of markedness, by which a base form is preferred to an inflected one."""
    markedness_angle: Weight = 0.55
    """Radians for each unit of markedness, in the language with the fewest forms."""
    inflection_angle: Weight = 0.65
    """Radians by which a language is turned, for each log unit by which it has more forms."""
    max_inflection_angle: Weight = 1.2
    """The largest such turn."""
    inflection_slope: Weight = 1.1
    """What a turn of one radian or more adds to `markedness_angle`."""
    derived_angle: Weight = 0.2
    """Radians between a base form and its other forms, besides their markedness."""
    derived_slope: Weight = 0.4
    """What a turn of one radian or more adds to that."""
