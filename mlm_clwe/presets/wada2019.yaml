# Wada, Iwata and Matsumoto (2019), at the paper's settings for 50,000 sentences.
stages:
  anchors: false
  refine: false
model:
  embedding_size: 300
  hidden_size: 300
  layers: 2
  tied: false
  projection: false
  output_bias: false
  dropout: 0.3
  embedding_dropout: 0
  subwords: none
  negatives: 0
  anchor_rate: 0
  bag_weight: 0
  init_range: 0.1
optimiser:
  name: sgd
  learning_rate: 1.0
  weight_decay: 0
  # The authors clip each direction's gradient at 5; a step here holds both.
  clip_norm: 7.07
training:
  epochs: 10
  # The authors update an LSTM after each language's 64 sentences; a step here holds every language.
  batch_sentences: 32
  schedule: constant
  stop_ratio: 0.99
