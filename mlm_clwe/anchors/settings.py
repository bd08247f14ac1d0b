"""How word pairs are induced from counts and spelling."""

from dataclasses import dataclass

from mlm_clwe.settings import Count, CountOrZero, Positive, Settings, Share, Weight


@dataclass(frozen=True)
class AnchorSettings(Settings):
    """The search for word pairs in counts and spelling."""

    words: Count = 4000
    """Frequent words of the first language to match."""
    candidates: Positive = 1.5
    """Words of another language for each of those, since it may inflect more."""
    rounds: Count = 11
    """Rounds of matching, over which the words grow from `first_words` to all of them."""
    first_words: Count = 300
    """Words of the first rounds."""
    first_rounds: CountOrZero = 5
    """Rounds before the words grow. They cost next to nothing, and a weak start needs them."""
    last_rounds: CountOrZero = 2
    """Rounds after the words have grown."""
    max_tokens: Count = 10_000_000
    """Most tokens of a language to count, or to read for LSTM states; more are sampled evenly."""

    near: Count = 3
    """Words on each side in the narrow window."""
    window: Count = 10
    """Words on each side in the wide window."""
    adjacent_weight: Weight = 1.0
    """Weight in a profile of the next word on either side."""
    second_weight: Weight = 0.5
    """Weight in a profile of the second word on either side."""
    near_weight: Weight = 1.0
    """Weight in a profile of the narrow window."""
    window_weight: Weight = 1.5
    """Weight in a profile of the wide window."""
    damping: Positive = 0.5
    """Added to observed and expected counts, so that one meeting proves little."""
    min_association: Weight = 0.15
    """Least mutual information to keep. Weaker ties are half of all, and add nothing but time."""
    profile_dimensions: Count = 200
    """Dimensions to which an SVD reduces the profiles."""

    relatives: bool = True
    """Let similarly spelt words of one language, such as inflected forms, share their counts."""
    most_relatives: Count = 10
    """Relatives of one word."""
    relative_similarity: Share = 0.2
    """Least cosine of two relatives' character n-grams."""
    affix_words: Count = 400
    """An n-gram that stands in this many words is an affix, and relates none."""
    row_share: Weight = 0.5
    """Share of a relative's contexts that a word takes for its own."""
    column_share: Weight = 0.7
    """Share of a context word's count that goes to its closest commoner relative."""

    max_frequency_gap: Weight = 1.5
    """Gap in log frequency beyond which a string that two languages share is no starting pair."""
    shape_words: Count = 150
    """Frequent words that the start pairs by the strength of their ties alone."""

    paired_contexts: Weight = 0.6
    """Weight in a pair's score of the profiles' cosine, over the context words paired so far."""
    similar_contexts: Weight = 0.2
    """Weight of the cosine of the neighbours' summed vectors."""
    spelling: Weight = 0.15
    """Weight of similar spelling across languages; 0 ignores it."""
    mapped_profiles: Weight = 0.12
    """Weight of the cosine of the reduced profiles, under a map fitted to the pairs."""
    mapped_states: Weight = 0.1
    """Weight of the cosine of the LSTM's states, under such a map, once there are any."""
    paired_relatives: Weight = 0.05
    """Weight of pairs among the two words' relatives."""
    frequency_gap: Weight = 0.01
    """Penalty for the gap between the two words' log frequencies."""

    map_from: CountOrZero = 600
    """Words from which maps are fitted. With fewer pairs, a map would only memorise them."""
    map_dimensions: Count = 300
    """Most dimensions that a map keeps."""
    ridge: Weight = 0.1
    """Share of the mean variance that is added in every direction before whitening."""
    position_dimensions: Count = 40
    """Dimensions of the summed neighbours at each single position."""
    window_dimensions: Count = 200
    """Dimensions of the summed neighbours in the wide window."""
    position_share: Share = 0.4
    """Share of the single positions in the summed neighbours."""

    temperature: Positive = 0.022
    """Softness of the matching."""
    sinkhorn_rounds: Count = 10
    """Rounds of balancing in each matching."""
    partners: Count = 3
    """Partners of a word of the first language, so that inflected forms can share one."""
    min_weight: Share = 0.03
    """Least weight of a pair."""
