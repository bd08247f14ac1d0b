# A first look: a third of the default's training.
training:
  effort: 1.7
