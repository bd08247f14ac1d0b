# Fully unsupervised stochastic self-learning (Artetxe et al., 2018, ACL).
# Departures: dropout rounds use 2,000 words on 50 principal axes, and 32 candidates a word. A stage
# ends after 10 rounds without a gain of 0.001, not 50 without 0.000001.
seed: sorted-similarities
self_learning: {matching: union, keep: 0.1, first_axes: 50, tolerance: 0.001}
solver: multistep
