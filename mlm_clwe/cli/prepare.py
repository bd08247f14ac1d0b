"""`mlm-clwe prepare`: the stage before `fit`, as a job of its own."""

import logging

from mlm_clwe.cli.main import verb_parser
from mlm_clwe.cli.run_options import add_run_options, read_run_options

logger = logging.getLogger(__name__)


def main(arguments: list[str]) -> None:
    parser = verb_parser("prepare")
    add_run_options(parser)
    given = parser.parse_intermixed_args(arguments)
    config = read_run_options(given, {})

    from mlm_clwe.run.folder import check_free, check_inputs, claim, locked

    known = check_inputs(config).known
    if not given.resume:
        check_free(config.folder)

    from mlm_clwe.pipeline.prepare import prepare
    from mlm_clwe.tensors import choose_device

    choose_device(config.device)
    claim(config, known)
    with locked(config.folder):
        prepare(config)
    next_verb = "fit --out" if config.stages.lstm else "export"
    logger.info("Prepared. Next: mlm-clwe %s %s", next_verb, config.out)
