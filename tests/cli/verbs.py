from mlm_clwe.cli.main import FAILED_RUN, main


def whatever_the_verdict(arguments):
    """Run a verb whose training is too brief for its verdict to matter."""
    try:
        main(arguments)
    except SystemExit as stop:
        assert stop.code == FAILED_RUN
