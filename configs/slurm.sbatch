#!/usr/bin/env bash
# sbatch configs/slurm.sbatch RUN, where RUN was made by `mlm-clwe prepare` on a shared disk.
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --time=04:00:00
#SBATCH --signal=USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append

srun mlm-clwe fit --config configs/slurm.yaml --out "$1" --resume
status=$?

# USR1 comes five minutes before the time limit; `fit` then saves, and exits with 128 + its number.
if ((status == 128 + $(kill -l USR1))); then
  scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
