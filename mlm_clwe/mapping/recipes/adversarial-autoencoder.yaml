# Adversarial maps between codes, refinement, and re-weighting (Mohiuddin and Joty, 2019).
# Departures: the game is played on 50 principal axes of 1,000 centred unit vectors, with smaller
# critics, Adam, 3,000 steps and 4 restarts. The autoencoders start as the identity on those axes,
# and the cycle loss is lighter. The refinement starts on 50 axes.
seed: adversarial-autoencoder
self_learning: {words: 15000, first_axes: 50, tolerance: 0.001}
restarts: 4
solver: multistep
