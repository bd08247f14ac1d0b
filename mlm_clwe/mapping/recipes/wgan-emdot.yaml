# A Wasserstein GAN, then the earth mover's distance under a rotation (Zhang et al., 2017).
seed: {method: adversarial, loss: clipping, width: 10, critic_steps: 2, rate: 0.25}
self_learning: {matching: transport, words: 2000, first_words: 1000}
restarts: 3
