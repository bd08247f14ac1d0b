# A wider model, trained for longer, and anchors among more words.
anchors:
  words: 5000
model:
  embedding_size: 256
  hidden_size: 192
  dropout: 0.25
  embedding_dropout: 0.25
  negatives: 384
training:
  effort: 7
refine:
  words: 5000
