"""A draft as Toolbox's standard format (SFM), with the markers of MDF."""

from collections.abc import Iterator

from mlm_clwe.dictionary.entries import Draft, Entry

_HEADER = "\\_sh v3.0  400  MDF 4.0\n"


def _fields(entry: Entry) -> Iterator[tuple[str, str]]:
    yield "lx", entry.headword
    yield from (("va", variant) for variant in entry.variants)
    yield "nt", f"Forms: {entry.counted_forms}"
    for number, meaning in enumerate(entry.meanings, 1):
        yield "sn", str(number)
        yield "ge", meaning.word
        if number == 1:
            yield from (("xv", example) for example in entry.examples)
        if meaning.note:
            yield "nt", meaning.note


def format_toolbox(draft: Draft) -> str:
    """A field takes one line, so no text can start another."""
    records = (
        "".join(f"\\{marker} {' '.join(text.split())}\n" for marker, text in _fields(entry))
        for entry in draft.entries
    )
    return "\n".join([_HEADER, *records])
