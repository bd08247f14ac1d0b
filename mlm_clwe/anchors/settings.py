"""How word pairs are induced from counts and spelling."""

from dataclasses import dataclass

from mlm_clwe.settings import Count, CountOrZero, Positive, Settings, Share, Weight


@dataclass(frozen=True)
class AnchorSettings(Settings):
    """The search for word pairs in counts and spelling."""

    words: Count = 3000
    """Frequent words of the first language to match."""
    candidates: Positive = 5 / 3
    """Words of another language for each of those, since it may inflect more."""
    narrow_words: Count = 100
    """Words of the first round. In a small text the commonest are the surest."""
    narrow_rounds: CountOrZero = 12
    """Rounds over which those grow to `first_words`."""
    first_words: Count = 1500
    """Words on which the search dwells. The commonest alone are too hard for distant languages."""
    first_rounds: CountOrZero = 6
    """Rounds on that many words."""
    rounds: Count = 6
    """Rounds over which the words grow from `first_words` to all of them."""
    last_rounds: CountOrZero = 1
    """Rounds after the words have grown."""
    held_share: Share = 0.8
    """Share of all rounds through which the names and shared strings are held."""
    aligned_share: Share = 0.5
    """Share of a text that translated lines must make up for a search to need few rounds."""
    aligned_rounds: Count = 2
    """Those rounds, on all the words."""
    aligned_bonus: Weight = 0.1
    """What a pair's weight in the translated lines adds to its score."""
    max_tokens: Count = 10_000_000
    """Most tokens of a language to count, or to read for LSTM states; more are sampled evenly."""

    near: Count = 3
    """Words on each side in the narrow window."""
    window: Count = 10
    """Words on each side in the wide window."""
    stretch: CountOrZero = 40
    """Tokens in a still wider window, which crosses sentences; 0 has none."""
    stretch_weight: Positive = 0.25
    """What one meeting in such a stretch counts for."""
    stretch_continuity: Weight = 3.0
    """Stretches count if the next sentence shares so many times more words than any other does."""
    stretch_tokens: Count = 2_000_000
    """Most tokens of a language to count stretches in."""
    position_contexts: Count = 1000
    """Frequent words whose place beside a word is counted: one or two to its left or right."""
    second_weight: Weight = 0.5
    """Weight of the second place, beside 1 for the first."""
    damping: Positive = 0.5
    """Added to observed and expected counts, so that one meeting proves little."""
    negative_share: Share = 0.4
    """Weight of negative mutual information, beside 1 for positive."""
    profile_dimensions: Count = 200
    """Dimensions to which an SVD reduces the profiles."""
    words_per_dimension: Count = 10
    """Fewest matched words for each of those. A wider map would memorise a small text's pairs."""
    burst_parts: Count = 1500
    """Parts into which a text is cut, to see how much each word comes in bursts."""

    relatives: bool = True
    """Let similarly spelt words of one language, such as inflected forms, share their counts."""
    most_relatives: Count = 20
    """Relatives of one word."""
    relative_similarity: Share = 0.15
    """Least cosine of two relatives' character n-grams."""
    affix_words: Count = 400
    """An n-gram that stands in this many words is an affix, and relates none."""
    affix_share: Share = 0.02
    """So is one that stands in this share of all words, and in more than `most_relatives`."""
    relative_share: Weight = 0.5
    """Share of a word's uses that count for a relative too, for each unit of that cosine."""
    marked_rarity: Weight = 0.1
    """Weight of log rarity, beside 1 for log length, in how marked a form is among relatives."""

    stem_share: Share = 0.4
    """Share that whole words and base forms take of each other's scores; 0 matches words alone."""
    stems_from: Positive = 0.2
    """How many more forms, as a logarithm, a language must have for that search among its bases."""
    stem_threshold: float = 0.3
    """Log odds from which a word is taken for a form of another."""
    stem_contexts: Positive = 0.8
    """Base forms to match, for each whole word."""

    names: CountOrZero = 100
    """Pairs of names and loans that the search starts from."""
    name_candidates: Count = 30
    """Words of roughly like sound that are weighed for each word."""
    name_rounds: CountOrZero = 5
    """Rounds of EM that learn the sound changes."""
    name_training_pairs: Count = 400
    """The likeliest pairs, from which they are learnt."""
    name_threshold: Weight = 8.0
    """Log odds at which a pair is as likely as having no partner."""
    name_burstiness: Weight = 2.0
    """What the lesser burstiness of two words adds to their log odds."""
    name_frequency_gap: Weight = 0.8
    """What the gap between their log frequencies takes away."""
    name_likeness: Weight = 1.5
    """What being used like the other names adds, for each standard deviation."""
    max_frequency_gap: Weight = 1.5
    """Gap in log frequency beyond which a string that two languages share is no starting pair."""
    shape_words: Count = 150
    """Frequent words that the start pairs by the strength of their ties alone."""

    paired_contexts: Weight = 0.6
    """Weight in a pair's score of the profiles' cosine, over the context words paired so far."""
    position_share: Share = 0.15
    """Share in that of the single places, beside the windows."""
    position_pairs: Count = 600
    """The surest pairs, whose places are compared."""
    order_pairs: Count = 1500
    """The surest pairs, from which word order is learnt."""
    similar_contexts: Weight = 0.2
    """Weight of the cosine of the neighbours' summed vectors."""
    mapped_profiles: Weight = 0.12
    """Weight of the cosine of the reduced profiles, under a map fitted to the pairs."""
    spelling: Weight = 0.15
    """Most weight of shared n-grams. With 0, only the start reads spelling across languages."""
    chance_spelling: Share = 0.15
    """That weight is the pairs' mean cosine of n-grams less this, so it follows the cognates."""
    name_sound: Weight = 0.1
    """Weight of spelling one another under the learnt sound changes."""
    frequency_gap: Weight = 0.01
    """Penalty for the gap between the two words' log frequencies."""
    burstiness_gap: Weight = 0.01
    """Penalty for the gap between their burstiness."""
    map_from: CountOrZero = 700
    """Pairs from which maps are fitted. With fewer, a map would only memorise them."""
    ridge: Weight = 0.1
    """Share of the mean variance that is added in every direction before whitening."""

    temperature: Positive = 0.022
    """Softness of the matching."""
    sinkhorn_rounds: Count = 10
    """Rounds of balancing in each matching."""
    partners: Count = 3
    """Most partners of a word of the first language, so that inflected forms can share one."""
    pairs_per_word: Positive = 1.2
    """Pairs that a round keeps, the surest, for each word of the first language."""

    vector_dimensions: Count = 380
    """Dimensions of a word's meaning in the shared space."""
    vector_similar_contexts: Weight = 0.3
    """As `similar_contexts` for that space, beside 1 for the paired contexts."""
    vector_mapped_profiles: Weight = 0.5
    """As `mapped_profiles` for that space."""
