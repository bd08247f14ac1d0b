"""The input and the output of the verbs that read running text."""

import logging
import sys
from pathlib import Path

from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import atomic_write, check_new_file, decode_lines, read_lines

logger = logging.getLogger(__name__)


def read_input(path: str, encoding: str | None) -> list[str]:
    """Every line, blank ones too, of a file or, for `-`, of standard input."""
    if path == "-":
        path = "standard input"
        lines = list(decode_lines(sys.stdin.buffer, path, encoding))
    else:
        lines = list(read_lines(path, encoding))
    if not any(map(str.strip, lines)):
        raise ClweError(f"{path}: holds no text")
    return lines


def write_result(text: str, path: Path | None, content: str) -> None:
    if path is None:
        sys.stdout.write(text)
        return
    check_new_file(path)  # again, as the work may have taken minutes
    with atomic_write(path) as file:
        file.write(text)
    logger.info("Wrote %s to %s", content, path)
