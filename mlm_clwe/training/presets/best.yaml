# A wider model, trained for longer.
model:
  embedding_size: 256
  hidden_size: 256
training:
  effort: 12
