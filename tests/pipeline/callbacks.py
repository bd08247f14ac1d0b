"""Callbacks that tests hand to a run by class path, as a user would."""

import signal
from pathlib import Path

import torch
from pytorch_lightning import Callback


def callback(name, **arguments):
    return {"trainer.callbacks": [{"class_path": f"{__name__}.{name}", "init_args": arguments}]}


class Crash(RuntimeError):
    pass


class Mishap(Callback):
    """Before a step: a signal by its name, a `crash`, or `nan` in the weights."""

    def __init__(self, step: int, kind: str):
        self.step, self.kind = step, kind

    def on_train_batch_start(self, trainer, module, batch, index):
        if trainer.global_step != self.step:
            return
        if self.kind == "crash":
            raise Crash
        if self.kind == "nan":
            module.network.table.weight.data.fill_(torch.nan)
        else:
            signal.raise_signal(signal.Signals[self.kind])


class Recorder(Callback):
    """Saves each process's number of predictions in every step, and its gradients of the first."""

    def __init__(self, folder: str):
        self.folder, self.steps, self.gradients = folder, [], {}

    def on_train_batch_start(self, trainer, module, batch, index):
        self.steps.append(list(batch.predictions))

    def on_before_optimizer_step(self, trainer, module, optimizer):
        self.gradients = self.gradients or {
            name: weights.grad.to_dense().clone() for name, weights in module.named_parameters()
        }

    def on_train_end(self, trainer, module):
        name = f"{trainer.global_rank}-of-{trainer.world_size}.pt"
        torch.save((self.steps, self.gradients), Path(self.folder, name))
