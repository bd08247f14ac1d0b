# A GAN, then Procrustes on mutual CSLS neighbours (Conneau et al., 2018).
# Departures: the game is played on 50 principal axes of 2,000 centred unit vectors, with a smaller
# critic, Adam, 3,000 steps and 4 restarts. The refinement starts on 50 axes.
seed: {method: adversarial, loss: gan}
self_learning: {words: 15000, first_axes: 50, tolerance: 0.001}
restarts: 4
