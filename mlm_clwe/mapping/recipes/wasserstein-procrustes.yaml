# A rotation and a matching together, then Procrustes refinement (Grave et al., 2019).
# Departures: the relaxation uses 30 principal axes of 400 words. These grow to 2,000 words through
# mutual CSLS neighbours, with fewer steps. The refinement starts on 50 axes.
seed: wasserstein-procrustes
self_learning: {words: 10000, first_axes: 50, tolerance: 0.001}
