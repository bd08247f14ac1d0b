# A first look: fewer rounds, a narrow model and one pass over a million tokens.
model:
  embedding_size: 128
  hidden_size: 64
  negatives: 128
training:
  effort: 1
refine:
  rounds: 1
