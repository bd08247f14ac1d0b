# Train on the retrieval criterion itself (Joulin et al., 2018).
# Departures: neighbours among 20,000 words, and one learning rate, halved as needed.
normalise: [unit]
seed: dictionary
solver: rcsls
