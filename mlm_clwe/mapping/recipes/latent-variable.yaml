# Viterbi EM over one-to-one matchings (Ruder et al., 2018).
seed: identical
self_learning: {matching: assignment, neighbours: 0, first_axes: 50, tolerance: 0.001}
