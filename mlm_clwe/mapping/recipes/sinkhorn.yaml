# Sinkhorn distances with back-translation, from a Wasserstein GAN (Xu et al., 2018).
# Departures: those of wgan-emdot, whose choice of a game it shares. The final map is a rotation.
extends: wgan-emdot
reseed: sinkhorn
