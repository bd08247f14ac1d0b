# Four GPUs in one machine.
#   mlm-clwe prepare en=en/ de=de/ --out RUN
#   mlm-clwe fit --config configs/multi-gpu.yaml --out RUN
#   mlm-clwe export RUN
trainer:
  accelerator: gpu
  devices: 4
  strategy: ddp
