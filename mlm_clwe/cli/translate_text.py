"""`mlm-clwe translate --text`: a line out for each line in."""

import argparse

from mlm_clwe.cli.text_files import read_input, write_result
from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import check_new_file, format_suffix

_STRUCTURED = (".csv", ".tsv", ".json", ".lift", ".sfm", ".html", ".htm")


def translate_file(options: argparse.Namespace) -> None:
    if options.out:
        check_new_file(options.out)
        if format_suffix(options.out) in _STRUCTURED:
            raise ClweError(f"{options.out}: a translation is plain text, so name a .txt file")
    lines = read_input(options.text, options.encoding)

    from mlm_clwe.translation.translator import translate_text

    translations = translate_text(options.run, lines, options.source, options.target)
    write_result("".join(f"{line}\n" for line in translations), options.out, f"{len(lines)} lines")
