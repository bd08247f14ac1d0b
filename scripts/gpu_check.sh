#!/usr/bin/env bash
# Check a machine with a CUDA GPU: the device-dependent tests, the training throughput, and the
# whole recipe on one GPU and, if there are more, on all. Gives up after ten minutes.
#
#     scripts/gpu_check.sh [en=en.txt de=de.txt]      # without text, it makes synthetic text
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)

gpus=$(python -c "import torch; print(torch.cuda.device_count())")
if ((gpus == 0)); then
  echo "gpu_check: torch finds no CUDA GPU" >&2
  exit 1
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

step() {
  echo "== $* (at $SECONDS s)"
  timeout "$((SECONDS < 599 ? 600 - SECONDS : 1))" "$@"
}

if (($# == 0)); then
  python - "$work" <<'PYTHON'
import sys
from mlm_clwe.corpus.synthetic import generate_languages
generate_languages(words=5000, sentences=50_000).write(sys.argv[1])
PYTHON
  set -- "aa=$work/aa.txt" "bb=$work/bb.txt"
fi

(cd "$repository" && step python -m pytest -q -m device)
for size in authors default; do
  step python "$repository/scripts/benchmark_throughput.py" "$@" --device cuda --size $size --steps 256
done
for devices in $(printf '%s\n' 1 "$gpus" | uniq); do
  step mlm-clwe train "$@" --out "$work/run-$devices" --device cuda --devices "$devices" --max-minutes 2
done
echo "== passed in $SECONDS s"
