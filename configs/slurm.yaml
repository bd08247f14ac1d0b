# Two nodes of four GPUs; slurm.sbatch submits it, and must ask for the same numbers.
training:
  checkpoint_minutes: 15
trainer:
  accelerator: gpu
  devices: 4
  num_nodes: 2
  strategy: ddp
