# One GPU, for corpora of millions of sentences. For small ones, keep the default batch.
#   mlm-clwe train en=en.txt de=de.txt --out RUN --config configs/gpu.yaml
training:
  batch_tokens: 4096
trainer:
  accelerator: gpu
  devices: 1
