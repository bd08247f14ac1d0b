# Sinkhorn distances with back-translation, from a Wasserstein GAN (Xu et al., 2018).
extends: wgan-emdot
reseed: sinkhorn
