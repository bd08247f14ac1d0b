# mlm-clwe fit --config configs/cpu.yaml --data.corpora '{en: en.txt, de: de.txt}' --out RUN
trainer:
  accelerator: cpu
  devices: 1
