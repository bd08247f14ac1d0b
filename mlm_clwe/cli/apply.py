"""`mlm-clwe apply`: map more vectors with the alignment that a run has saved."""

from mlm_clwe.cli.arguments import parse_sources
from mlm_clwe.cli.main import verb_parser


def main(arguments: list[str]) -> None:
    parser = verb_parser("apply")
    add = parser.add_argument
    add("run", metavar="RUN", help="a folder that `align` made")
    add("sources", nargs="+", metavar="LANGUAGE=PATH", help="vector files of the same models")
    add("--out", required=True, metavar="DIR", help="a new folder for the mapped vectors")
    add("--format", choices=("text", "binary", "numpy"), default="text", help="default: text")
    add("--force", action="store_true", help="accept vectors that the run was not fitted on")
    add("--encoding", metavar="NAME", help="of the vector files (default: utf-8)")
    given = parser.parse_intermixed_args(arguments)
    sources = parse_sources(given.sources)

    from mlm_clwe.io.files import atomic_folder, check_new_folder
    from mlm_clwe.io.vector_files import SUFFIXES, write_vectors
    from mlm_clwe.pipeline.apply import apply_alignment

    check_new_folder(given.out)
    with atomic_folder(given.out) as folder:
        for language, path in sources.items():
            mapped = apply_alignment(
                given.run, language, path, force=given.force, encoding=given.encoding
            )
            write_vectors(mapped, folder / f"{language}{SUFFIXES[given.format]}", given.format)
    print(f"The mapped vectors are in {given.out}")
