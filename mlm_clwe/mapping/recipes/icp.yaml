# Iterative closest point after PCA, then Procrustes refinement (Hoshen and Wolf, 2018).
# Departures: maps by least squares, not SGD. 64 sign patterns on 6 axes, pruned as axes are added,
# stand for hundreds of runs. The refinement starts on 50 axes.
seed: icp
self_learning: {words: 10000, first_axes: 50, tolerance: 0.001}
