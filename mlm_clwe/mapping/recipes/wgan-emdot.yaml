# A Wasserstein GAN, then the earth mover's distance under a rotation (Zhang et al., 2017).
seed: {method: adversarial, loss: clipping}
self_learning: {matching: transport, words: 2000, first_words: 1000}
restarts: 3
