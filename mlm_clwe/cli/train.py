"""`mlm-clwe train`: from raw text to aligned vectors."""

from mlm_clwe.cli.main import exit_if_failed, verb_parser
from mlm_clwe.cli.run_options import add_run_options, read_run_options


def main(arguments: list[str]) -> None:
    parser = verb_parser("train")
    add = parser.add_argument
    add_run_options(parser)
    add("--devices", type=int, metavar="N", help="train on N GPUs, or in N processes without any")
    add("--max-tokens", type=float, metavar="N", help="train on at most N tokens, such as 2e9")
    add("--max-minutes", type=float, metavar="N", help="fit the training into N minutes")
    add("--dry-run", action="store_true", help="estimate memory, disk and time, and write nothing")
    given = parser.parse_intermixed_args(arguments)
    config = read_run_options(
        given,
        {
            "trainer.devices": given.devices,
            "training.max_tokens": given.max_tokens,
            "training.max_minutes": given.max_minutes,
        },
    )
    if given.dry_run:
        from mlm_clwe.run.folder import check_inputs

        estimates = check_inputs(config).sizes
        from mlm_clwe.pipeline.forecast import forecast

        print(forecast(config, estimates))
    else:
        from mlm_clwe.pipeline.train import run_stages

        exit_if_failed(run_stages(config, given.resume))
