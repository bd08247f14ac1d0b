"""Training speed at the size of Wada and Iwata's code: 1 layer, 300 dimensions, full softmax.

    python scripts/benchmark_throughput.py en=en.txt fr=fr.txt [--device cuda] [--json]

A step is 64 random sentences of each language, both directions, with clipping and Adam. A token is
a word of the corpus, counted once. The share of peak compares the step's matrix products with one
large product on the same device, and so shows how much is left to gain.
"""

import argparse
import json
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from torch.nn.utils.rnn import pad_sequence
from torch.utils.flop_counter import FlopCounterMode

from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.corpus.prepare import prepare_corpora
from mlm_clwe.corpus.settings import CorpusSettings
from mlm_clwe.errors import ClweError
from mlm_clwe.lm.network import MultilingualLM, Sentences
from mlm_clwe.lm.optimiser import build_optimiser, clip_gradients
from mlm_clwe.lm.precision import flushed_denormals
from mlm_clwe.lm.settings import ModelSettings, OptimiserSettings
from mlm_clwe.tensors import choose_device, has_fast_bf16

BATCH, WARM_UP = 64, 3


def random_sentences(corpus: Corpus, random: np.random.Generator) -> Sentences:
    chosen = random.integers(corpus.sentences, size=BATCH)
    rows = [torch.tensor(corpus.tokens[corpus.offsets[i] : corpus.offsets[i + 1]]) for i in chosen]
    return Sentences(pad_sequence(rows, batch_first=True), torch.tensor(list(map(len, rows))))


def timed(jobs: Sequence[Callable[[], torch.Tensor]], clock: Callable[[], float]) -> float:
    """Seconds for all jobs but the first few. Reading a result waits for the device."""
    for job in jobs[:WARM_UP]:
        job().item()
    start = clock()
    [job() for job in jobs[WARM_UP:]][-1].item()
    return clock() - start


def count_operations(job: Callable[[], torch.Tensor]) -> int:
    def in_place_product(
        total: torch.Size, left: torch.Size, right: torch.Size, **_: object
    ) -> int:
        return 2 * left.numel() * right[1]

    extra = {torch.ops.aten.addmm_: in_place_product}
    with FlopCounterMode(display=False, custom_mapping=extra) as counter:
        job()
    return counter.get_total_flops()


def measure(corpora: Sequence[Corpus], options: argparse.Namespace) -> dict[str, object]:
    device = choose_device(options.device)
    bf16 = has_fast_bf16(device) if options.precision == "auto" else options.precision == "bf16"
    clock = time.process_time if options.cpu_time else time.perf_counter
    settings = ModelSettings(
        embedding_size=300,
        hidden_size=300,
        layers=1,
        tied=True,
        projection=True,
        output_bias=False,
        dropout=0.3,
        embedding_dropout=0.3,
        subwords=options.subwords,
        max_subwords=1000,
        negatives=0,
        bag_weight=0,
    )
    torch.manual_seed(0)
    model = MultilingualLM(corpora, settings)
    adam = OptimiserSettings("adamw", learning_rate=0.001, weight_decay=0, clip_norm=5)
    optimiser = build_optimiser(model.to(device), adam)

    def step(batch: Sequence[Sentences]) -> torch.Tensor:
        optimiser.zero_grad()
        with torch.autocast(device.type, torch.bfloat16, enabled=bf16):
            loss = model(batch)[0].sum() / (BATCH * len(batch))
        loss.backward()
        clip_gradients(model.parameters(), adam.clip_norm)
        optimiser.step()
        return next(model.parameters()).detach()[0, 0]

    random = np.random.default_rng(0)
    batches = [
        [random_sentences(c, random) for c in corpora] for _ in range(WARM_UP + options.steps)
    ]
    tokens = [sum(int(each.lengths.sum()) for each in batch) for batch in batches]
    speed = sum(tokens[WARM_UP:]) / timed([partial(step, batch) for batch in batches], clock)
    result = {
        "device": str(device),
        "threads": torch.get_num_threads(),
        "precision": "bf16" if bf16 else "fp32",
        "clock": "cpu" if options.cpu_time else "wall",
        "vocabularies": [corpus.size for corpus in corpora],
        "tokens_per_second": round(speed),
    }
    if device.type == "cpu":  # The counter cannot see into cuDNN.
        square = torch.randn(1536, 1536, dtype=torch.bfloat16 if bf16 else torch.float32)
        peak = 10 * 2 * 1536**3 / timed([lambda: (square @ square).sum()] * (WARM_UP + 10), clock)
        reached = speed * count_operations(partial(step, batches[0])) / tokens[0]
        result |= {"gflops": round(reached / 1e9, 1), "share_of_peak": round(reached / peak, 2)}
    return result


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpora", nargs="+", metavar="LANGUAGE=PATH")
    parser.add_argument("--steps", type=int, default=30)
    parser.add_argument("--subwords", choices=["none", "pieces"], default="none")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--precision", choices=["auto", "fp32", "bf16"], default="auto")
    parser.add_argument("--cpu-time", action="store_true", help="for one thread on a busy machine")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    if options.steps < 1 or not all("=" in each for each in options.corpora):
        parser.error("give each corpus as LANGUAGE=PATH, and at least one step")
    sources = dict(each.split("=", 1) for each in options.corpora)
    try:
        with tempfile.TemporaryDirectory() as folder, flushed_denormals():
            result = measure(prepare_corpora(sources, CorpusSettings(), folder), options)
    except ClweError as error:
        sys.exit(str(error))
    lines = (f"{name}: {value}" for name, value in result.items())
    print(json.dumps(result) if options.json else "\n".join(lines))


if __name__ == "__main__":
    main()
