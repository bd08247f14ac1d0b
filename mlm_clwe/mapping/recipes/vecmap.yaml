# Fully unsupervised stochastic self-learning (Artetxe et al., 2018, ACL).
seed: sorted-similarities
self_learning: {matching: union, keep: 0.1}
solver: multistep
