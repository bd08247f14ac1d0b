# A Wasserstein GAN, then the earth mover's distance under a rotation (Zhang et al., 2017).
seed: wasserstein-gan
reseed: emdot
