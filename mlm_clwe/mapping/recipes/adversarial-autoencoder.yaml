# Adversarial maps between codes, refinement, and re-weighting (Mohiuddin and Joty, 2019).
seed: adversarial-autoencoder
self_learning: {words: 15000}
restarts: 3
solver: multistep
