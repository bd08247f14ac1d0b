# Sinkhorn distances with back-translation, from a Wasserstein GAN (Xu et al., 2018).
seed: {method: adversarial, loss: penalty}
reseed: sinkhorn
restarts: 3
