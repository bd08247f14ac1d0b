# A GAN, then Procrustes on mutual CSLS neighbours (Conneau et al., 2018).
# Departures: the game is played on 30 principal axes of 600 centred unit vectors, with a smaller
# critic, Adam, 2,000 steps and 12 restarts. The refinement starts on 30 axes.
seed: {method: adversarial, loss: gan, words: 600, axes: 30, width: 4, steps: 2000, rate: 0.3}
self_learning: {words: 15000, first_words: 1000, first_axes: 30, tolerance: 0.001}
restarts: 12
