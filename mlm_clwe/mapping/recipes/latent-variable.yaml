# Viterbi EM over one-to-one matchings (Ruder et al., 2018).
# Departures: any of a word's three nearest may be its partner, however far. The loop starts on 50
# principal axes.
seed: identical
self_learning: {matching: assignment, neighbours: 0, first_axes: 50, tolerance: 0.001}
