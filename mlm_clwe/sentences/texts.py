"""Files of sentences, of documents, and of labelled texts."""

from itertools import groupby

from mlm_clwe.core.errors import ClweError
from mlm_clwe.core.files import PathLike, read_lines


def read_texts(path: PathLike, encoding: str | None = None, documents: bool = False) -> list[str]:
    """Every line up to the last with text, so that rows keep their line numbers.

    With `documents`, each run of lines between blank lines is one text.
    """
    texts = [line.strip() for line in read_lines(path, encoding)]
    while texts and not texts[-1]:
        texts.pop()
    if not texts:
        raise ClweError(f"{path}: holds no text")
    if documents:
        return [" ".join(lines) for filled, lines in groupby(texts, bool) if filled]
    return texts


def read_labelled(path: PathLike, encoding: str | None = None) -> tuple[list[str], list[str]]:
    """The texts and labels of `label<TAB>text` lines, after a `label<TAB>text` header if any."""
    texts, labels = [], []
    for number, line in enumerate(read_texts(path, encoding), 1):
        label, _, text = (part.strip() for part in line.partition("\t"))
        if not line or (label.lower(), text.lower()) == ("label", "text"):
            continue
        if not text:
            raise ClweError(f"{path}, line {number}: expected a label, a tab and a text")
        texts.append(text)
        labels.append(label)
    if not texts:
        raise ClweError(f"{path}: holds no labelled text")
    return texts, labels
