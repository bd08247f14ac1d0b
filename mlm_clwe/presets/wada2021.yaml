# The model of Wada et al. (2021): tied embeddings, and subwords that all languages share.
stages:
  anchors: false
  refine: false
model:
  embedding_size: 300
  hidden_size: 300
  layers: 1
  tied: true
  projection: true
  output_bias: false
  dropout: 0.3
  embedding_dropout: 0.3
  drop_parts: true
  subwords: pieces
  max_subwords: 1000
  # The authors update once for each language, so with two the pieces move twice as often.
  subword_pace: 2
  negatives: 0
  anchor_rate: 0
  bag_weight: 0
  init_range: 0.1
optimiser:
  name: adamw
  learning_rate: 0.001
  weight_decay: 0
  clip_norm: 5
training:
  epochs: 10
  # The authors update after each language's 64 sentences; a step here holds every language.
  batch_sentences: 32
  schedule: constant
