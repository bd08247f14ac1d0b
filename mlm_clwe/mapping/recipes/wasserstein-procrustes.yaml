# A rotation and a matching together, then Procrustes refinement (Grave et al., 2019).
seed: wasserstein-procrustes
self_learning: {words: 10000}
