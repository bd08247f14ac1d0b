"""Training speed through the Trainer, with the collator's work included.

    python scripts/benchmark_throughput.py en=en.txt fr=fr.txt [--size default] [--device cuda]

The size `authors` is that of Wada, Iwata and Matsumoto's code: 1 layer, 300 dimensions, a full
softmax, Adam, and 64 sentences of each language in a step. A token is a word of the corpus, counted
once. On a GPU, `busy` is the share of a step's time in which a kernel runs. With several devices,
`bytes_per_step` is what each process gives to be averaged.
"""

import argparse
import json
import sys
import time
from typing import Any

import torch
from pytorch_lightning import Callback, Trainer
from torch.distributed.algorithms.ddp_comm_hooks.default_hooks import allreduce_hook
from torch.profiler import ProfilerActivity, profile

import mlm_clwe as clwe
from mlm_clwe.io.yaml import load_yaml

AUTHORS = {
    "model.subwords": "none",
    "model.drop_parts": False,
    "training.batch_sentences": 64,
}
PROFILED_STEPS = 64


class Stopwatch(Callback):
    """Times `steps` after as many again, and then profiles some more on a GPU."""

    def __init__(self, steps: int, cpu_time: bool) -> None:
        self.steps, self.clock = steps, time.process_time if cpu_time else time.perf_counter
        self.result: dict[str, Any] = {}

    def now(self, device: torch.device) -> float:
        torch.zeros((), device=device).item()  # waits for the device
        return self.clock()

    def on_train_start(self, trainer: Trainer, module: Any) -> None:
        self.sent, all_reduce = 0, torch.distributed.all_reduce

        def counted(tensor: torch.Tensor, *rest: Any, **options: Any) -> Any:
            self.sent += tensor.nbytes
            return all_reduce(tensor, *rest, **options)

        if trainer.world_size > 1:
            torch.distributed.all_reduce = counted
            trainer.model.register_comm_hook(None, allreduce_hook)  # DDP's own is out of sight

    def on_train_batch_end(self, trainer: Trainer, module: Any, *_: Any) -> None:
        step, device, plan = trainer.global_step, module.device, module.data.plan
        if step == self.steps:
            self.start, self.sent = self.now(device), 0
        elif step == 2 * self.steps:
            seconds = self.now(device) - self.start
            timed = (zip(plan.corpora, plan[n], strict=True) for n in range(self.steps, step))
            tokens = sum(int(text.lengths(part).sum()) for each in timed for text, part in each)
            self.result = module.progress.hardware | {
                "threads": torch.get_num_threads(),
                "tokens_per_step": round(tokens / self.steps),
                "ms_per_step": round(1000 * seconds / self.steps, 2),
                "tokens_per_second": round(tokens / seconds),
                "bytes_per_step": self.sent // self.steps,
            }
            if device.type == "cuda":
                self.profile = profile(activities=[ProfilerActivity.CUDA])
                self.profile.start()
            trainer.should_stop = device.type != "cuda"
        elif step == 2 * self.steps + PROFILED_STEPS:
            self.now(device)
            self.profile.stop()
            busy = self.busy_microseconds() / 1000 / PROFILED_STEPS / self.result["ms_per_step"]
            self.result |= {"busy": round(busy, 2), "graphs": len(module.network.replay.graphs)}
            trainer.should_stop = True

    def busy_microseconds(self) -> float:
        """Kernels that overlap count once."""
        kernels = (each for each in self.profile.events() if each.device_type.name == "CUDA")
        total = reached = 0.0
        for start, end in sorted((each.time_range.start, each.time_range.end) for each in kernels):
            total, reached = total + max(end - max(start, reached), 0), max(end, reached)
        return total


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpora", nargs="+", metavar="LANGUAGE=PATH")
    parser.add_argument("--size", choices=["authors", "default"], default="authors")
    parser.add_argument("--steps", type=int, default=64, help="best a multiple of 64")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--devices", type=int, default=1)
    parser.add_argument("--precision", choices=["32", "bf16-mixed"])
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--cpu-time", action="store_true", help="for one thread on a busy machine")
    options = parser.parse_args()
    if options.steps < 1 or not all("=" in each for each in options.corpora + options.set):
        parser.error("give LANGUAGE=PATH, NAME=VALUE and at least one step")
    stopwatch, is_authors = Stopwatch(options.steps, options.cpu_time), options.size == "authors"
    settings = {
        **(AUTHORS if is_authors else {}),
        "training.max_steps": 2 * options.steps + PROFILED_STEPS,
        "training.epochs": 1000,
        "trainer.accelerator": options.device,
        "trainer.devices": options.devices,
        "trainer.precision": options.precision,
        "trainer.limit_val_batches": 0,
        "trainer.callbacks": [stopwatch],
        **{name: load_yaml(value) for name, value in (s.split("=", 1) for s in options.set)},
    }
    try:
        config = clwe.build_config(settings, "wada2021" if is_authors else None)
        corpora = clwe.read_corpora(dict(s.split("=", 1) for s in options.corpora), config.corpus)
        model = clwe.train_lstm(corpora, config=config)
    except clwe.ClweError as error:
        sys.exit(str(error))
    if model.global_rank == 0:
        print(json.dumps(stopwatch.result))


if __name__ == "__main__":
    main()
