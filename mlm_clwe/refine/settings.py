"""How the counts and the LSTM are joined after training."""

from dataclasses import dataclass

from mlm_clwe.settings import Count, CountOrZero, Settings, Weight


@dataclass(frozen=True)
class RefineSettings(Settings):
    """Self-learning on the trained vectors, and their fusion with the counts."""

    words: Count = 4000
    """Frequent words of the first language to match."""
    rounds: CountOrZero = 1
    """Rounds of matching with the LSTM's vectors and states as further evidence."""
    letter_rounds: CountOrZero = 3
    """Rounds in which the letters of another script are learnt from the anchors."""
    predicted_weight: Weight = 0.35
    """Weight of the vector that a word's contexts predict, beside 1 for its own in the LSTM."""
    mapped_lstm_weight: Weight = 0.6
    """Weight of the LSTM's vectors among those that are mapped, beside 1 for the profiles."""
    mapped_lstm_from: CountOrZero = 3000
    """Vocabulary from which they are mapped. In a smaller one, so wide a map would memorise."""

    meaning_dimensions: Count = 350
    """Dimensions of a final vector that hold meaning. Two more hold frequency."""
    spelling_dimensions: Count = 160
    """Dimensions of a final vector that hold spelling."""
    context_weight: Weight = 0.5
    """Weight in the meaning of the neighbours' summed vectors, beside 1 for the mapped profiles."""
    lstm_weight: Weight = 1.0
    """Weight in the meaning of the LSTM's vectors."""
    states_weight: Weight = 0.7
    """Weight in the meaning of the LSTM's mapped states."""
    spelling_weight: Weight = 0.2
    """Weight of spelling, beside 1 for the meaning."""
    frequency_weight: Weight = 0.1
    """Weight of frequency, beside 1 for the meaning."""
    frequency_angle: Weight = 0.4
    """Radians between two words' frequency vectors for each unit of log frequency."""
