# Wada, Iwata and Matsumoto (2019), at the paper's settings for 50,000 sentences.
#
# The sizes, dropout, shared sentence edges, initial weights, SGD and the stopping rule follow the
# authors' code. These differ:
# - They update on one language's 64 sentences, in one direction. A step here holds 32 sentences of
#   every language, in both. With n languages, set training.batch_sentences to 64 / n.
# - They cut batches once from the text sorted by length. Here they are drawn anew for each pass.
# - They give the sentence's end a dropout mask of its own before the softmax.
# - They train on all of the text, as it was tokenised. Here training.held_out_tokens are set aside,
#   and --tokeniser decides the words.
# - They compute in 32 bits. Here it is bf16 where the hardware has it, unless trainer.precision=32.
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
  batch_sentences: 32
  schedule: constant
  stop_ratio: 0.99
