# Train on the retrieval criterion itself (Joulin et al., 2018).
normalise: [unit]
seed: dictionary
solver: rcsls
