"""`mlm-clwe demo`: the whole job, offline, on synthetic text."""

from pathlib import Path
from tempfile import TemporaryDirectory

from mlm_clwe.cli.main import verb_parser


def main(arguments: list[str]) -> None:
    parser = verb_parser("demo")
    parser.add_argument(
        "--out", metavar="DIR", help="keep the texts and the run in this new folder"
    )
    given = parser.parse_args(arguments)

    from mlm_clwe.demo import run_demo
    from mlm_clwe.io.files import check_new_folder

    with TemporaryDirectory() as temporary:
        folder = Path(given.out or temporary)
        check_new_folder(folder)
        print(run_demo(folder))
    if not given.out:
        print("The texts and the vectors were deleted. To keep them, add --out DIR.")
