"""The processes that torchrun or srun has started. Lightning starts any others itself."""

import os

from torch.distributed import is_torchelastic_launched


def launched_layout() -> dict[str, int]:
    """As the Trainer's arguments; empty if this process was started alone."""
    if is_torchelastic_launched():
        devices = int(os.environ["LOCAL_WORLD_SIZE"])
        return {"devices": devices, "num_nodes": int(os.environ["WORLD_SIZE"]) // devices}
    # A job's script sees the tasks that it may start; only srun says that it has started them.
    if not any(name.startswith(("SLURM_STEP", "SLURM_SRUN")) for name in os.environ):
        return {}
    tasks = int(os.environ.get("SLURM_STEP_NUM_TASKS", os.environ.get("SLURM_NTASKS", 1)))
    nodes = int(os.environ.get("SLURM_STEP_NUM_NODES", os.environ.get("SLURM_NNODES", 1)))
    return {"devices": tasks // nodes, "num_nodes": nodes} if tasks > 1 else {}
