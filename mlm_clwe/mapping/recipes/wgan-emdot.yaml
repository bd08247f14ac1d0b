# A Wasserstein GAN, then the earth mover's distance under a rotation (Zhang et al., 2017).
seed:
  method: adversarial
  loss: clipping
  words: 1000
  width: 30  # a narrow critic with clipped weights finds only part of the map
  critic_steps: 3
  steps: 2000
  rate: 0.2
self_learning: {matching: transport, words: 2000, first_words: 500}
restarts: 3
