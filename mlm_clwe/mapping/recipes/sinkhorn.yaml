# Sinkhorn distances with back-translation, from a Wasserstein GAN (Xu et al., 2018).
seed: {method: adversarial, loss: clipping, width: 10, critic_steps: 2, rate: 0.25}
reseed: sinkhorn
restarts: 3
