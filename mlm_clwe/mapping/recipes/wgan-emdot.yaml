# A Wasserstein GAN, then the earth mover's distance under a rotation (Zhang et al., 2017).
# Departures: 48 games on 30 principal axes of 1,000 words, with a pull towards a rotation, of which
# the one with the least transport cost goes on. Words weigh the same. The vocabulary and the axes
# grow through mutual CSLS neighbours, which also give the final rotation.
seed: wasserstein-gan
reseed: emdot
