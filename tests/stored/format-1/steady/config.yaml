out: /tmp/fx/steady
seed: 0
data:
  corpora:
    aa: /tmp/fx/aa.txt
    bb: /tmp/fx/bb.txt
  dictionaries: {}
stages:
  anchors: false
  lstm: true
  refine: false
  cross_validation: true
corpus:
  min_count: 5
  max_vocab: 200000
  tokeniser: auto
  letters: ''
  encoding: utf-8
  text_column: text
  workers: 0
anchors:
  words: 4000
  rounds: 11
  spelling: 0.0
  relatives: true
  max_tokens: 10000000
model:
  embedding_size: 8
  hidden_size: 8
  layers: 1
  tied: true
  projection: true
  output_bias: true
  dropout: 0
  embedding_dropout: 0
  drop_parts: false
  subwords: ngrams
  min_ngram: 3
  max_ngram: 4
  max_subwords: 200000
  subword_pace: 1.0
  negatives: 192
  anchor_rate: 0
  bag_weight: 0
  init_range: 0.1
optimiser:
  name: lazy-adamw
  learning_rate: 0.015
  weight_decay: 0.05
  clip_norm: 5.0
training:
  effort: 2.5
  epochs: null
  max_tokens: null
  max_steps: 130
  max_minutes: null
  batch_tokens: 64
  batch_sentences: null
  temperature: 2.0
  length_buckets: true
  schedule: linear
  warmup: 0.03
  stop_ratio: null
  held_out_tokens: 1000
  validations: 8
  checkpoint_minutes: 1.0e-09
refine:
  words: 4000
  rounds: 1
trainer:
  precision: 32
  callbacks:
  - class_path: tests.training.callbacks.Mishap
    init_args:
      step: 75
      kind: crash
