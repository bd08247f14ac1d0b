# One GPU, and an error if there is none.
#   mlm-clwe train en=en.txt de=de.txt --out RUN --config configs/gpu.yaml
trainer:
  accelerator: gpu
  devices: 1
