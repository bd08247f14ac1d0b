"""`mlm-clwe fit`: Lightning CLI. Under DDP, every process runs this."""

import argparse
import logging
import re
from pathlib import Path

from mlm_clwe.cli.main import VERBS
from mlm_clwe.cli.run_options import RESUME_HELP
from mlm_clwe.config import PRESETS, gather_values
from mlm_clwe.errors import ClweError

logger = logging.getLogger(__name__)


def _name_class(arguments: list[str]) -> list[str]:
    """As in Lightning, `--model module.Class` is short for `--model.class_path`."""
    parts = [p for each in arguments for p in re.split("(?<=^--model)=", each)]
    for place, (name, value) in enumerate(zip(parts, parts[1:], strict=False)):
        is_class = re.fullmatch(r"[\w.]+", value) and not value.endswith((".yaml", ".yml", ".json"))
        if name == "--model" and is_class and not Path(value).is_file():
            parts[place] = "--model.class_path"
    return parts


def main(arguments: list[str]) -> None:
    # These stay out of Lightning's parser: they are no settings, or are read as `train` reads them.
    parser = argparse.ArgumentParser(prog="mlm-clwe fit", add_help=False, allow_abbrev=False)
    parser.add_argument("--preset", choices=PRESETS)
    parser.add_argument("--resume", action="store_true")
    parser.add_argument("--ckpt_path")
    parser.add_argument("--config", "-c", action="append", default=[])
    given, rest = parser.parse_known_args(arguments)

    from mlm_clwe.lm.checkpoint import Checkpoint
    from mlm_clwe.pipeline.fit import FitCLI, check_start, checkpoint_values
    from mlm_clwe.pipeline.prepare import prepare
    from mlm_clwe.run.folder import check_inputs, claim, locked
    from mlm_clwe.run.layout import CHECKPOINT
    from mlm_clwe.run.stored_config import with_paths

    start = Checkpoint(given.ckpt_path) if given.ckpt_path else None
    cli = FitCLI(
        _name_class(rest),
        gather_values({}, given.preset, with_paths(given.config)),
        checkpoint_values(start) if start else {},
        prog=parser.prog,
        description=f"{VERBS['fit']}. Settings start from those of the run in --out, if there is "
        f"one. Also takes --preset ({', '.join(PRESETS)}); --resume to {RESUME_HELP}; and "
        "--ckpt_path FILE to go on from that checkpoint, or start from a finished one's weights.",
    )
    config = cli.run_config
    if not cli.trainer.is_global_zero:
        logging.getLogger("mlm_clwe").setLevel(logging.ERROR)
        try:
            return cli.fit(start)
        except ClweError:
            if cli.trainer.global_step:  # The first process has met it too, and reports it.
                raise SystemExit(1) from None
            raise
    known = check_inputs(config).known
    if not config.stages.lstm:
        raise ClweError("stages.lstm is off, so there is nothing to fit; run `export`")
    check_start(config, start, given.resume)
    claim(config, known)
    with locked(config.folder):
        prepare(config)
        cli.fit(start)
    return logger.info("The model is in %s, ready for `export`", config.folder / CHECKPOINT)
