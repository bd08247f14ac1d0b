# Self-learning on co-occurrence counts, with no trained vectors (Wang, 2023).
# Departures: 2,000 words, not 5,000. An SVD shortens the result to 300 dimensions. On a small
# corpus, try it without the drop stage too: --set "renormalise=[]".
vectors: {model: counts, dimensions: 2000}
normalise: [unit, centre, unit, clip]
seed: sorted-profiles
self_learning: {matching: union, words: 2000, first_words: 500, patience: 6}
loop_solver: profiles
renormalise: [unit, centre, unit, drop, unit, centre, unit, clip]
solver: {method: profiles, dimensions: 300}
