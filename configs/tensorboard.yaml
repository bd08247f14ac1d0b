# Log to TensorBoard as well as to RUN/logs/metrics.csv. Needs `pip install tensorboard`.
trainer:
  logger:
    class_path: pytorch_lightning.loggers.TensorBoardLogger
    init_args:
      save_dir: runs
      name: tensorboard
