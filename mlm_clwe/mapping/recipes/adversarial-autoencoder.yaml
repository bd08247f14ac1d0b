# Adversarial maps between codes, refinement, and re-weighting (Mohiuddin and Joty, 2019).
# Departures: as in muse, on 1,000 words. The autoencoders start as the identity on the 50 axes, and
# the cycle loss is lighter.
seed: adversarial-autoencoder
self_learning: {words: 15000, first_axes: 50, tolerance: 0.001}
restarts: 4
solver: multistep
