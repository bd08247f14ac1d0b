# Four GPUs in one machine. They split each step, so the batch is four times that of gpu.yaml.
#   mlm-clwe prepare en=en/ de=de/ --out RUN
#   mlm-clwe fit --config configs/multi-gpu.yaml --out RUN
#   mlm-clwe export RUN
training:
  batch_tokens: 16384
trainer:
  accelerator: gpu
  devices: 4
  strategy: ddp
