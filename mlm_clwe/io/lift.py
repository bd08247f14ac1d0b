"""The senses of a LIFT file, as FLEx, WeSay and ELAN export it."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import PathLike, format_suffix, open_binary
from mlm_clwe.io.senses import Sense, Tagged


def is_lift(path: PathLike) -> bool:
    return format_suffix(path) in (".lift", ".xml")


def _parse(path: PathLike) -> tuple[Element, dict[Element, int]]:
    """The root, and the line of each element. The file declares its own encoding."""
    parser, builder, lines = expat.ParserCreate(), TreeBuilder(), {}

    def start(tag: str, attributes: dict[str, str]) -> None:
        lines[builder.start(tag, attributes)] = parser.CurrentLineNumber

    def refuse(*_: object) -> None:
        # Its entities could name other files, or expand to fill the memory.
        raise ClweError(
            f"{path}, line {parser.CurrentLineNumber}: a DOCTYPE is no part of LIFT; remove it"
        )

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, builder.end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = builder.data, refuse
    with open_binary(path) as file:
        try:
            parser.ParseFile(file)
        except (expat.ExpatError, LookupError, ValueError) as error:  # the last two: of encodings
            cause = str(error).partition(": line")[0]
            raise ClweError(
                f"{path}, line {parser.CurrentLineNumber}: not valid XML: {cause}"
            ) from None
    return builder.close(), lines


def _texts(forms: Iterable[Element]) -> Tagged:
    found = (
        (form.get("lang", ""), " ".join("".join(text.itertext()).split()))
        for form in forms
        for text in form.findall("text")
    )
    return [(tag, text) for tag, text in found if text]


def _is_word(entry: Element) -> bool:
    """Not deleted, and not an affix, which FLEx may write without its hyphen."""
    kinds = (trait.get("value", "") for trait in entry.findall("trait[@name='morph-type']"))
    return "dateDeleted" not in entry.attrib and not any("fix" in kind for kind in kinds)


def read_lift(path: PathLike) -> list[Sense]:
    """A headword is the citation form, or else the lexeme form."""
    root, lines = _parse(path)
    if root.tag != "lift":
        raise ClweError(f"{path}, line {lines[root]}: expected <lift>, not <{root.tag[:40]}>")
    senses = []
    for entry in filter(_is_word, root.findall("entry")):
        forms = entry.findall("lexical-unit/form") + entry.findall("citation/form")
        headwords = dict(_texts(forms))
        senses += [
            Sense(
                lines[sense],
                headwords,
                _texts(sense.findall("gloss")),
                _texts(sense.findall("definition/form") + sense.findall("def/form")),
                [text for _, text in _texts(sense.findall("note/form"))],
            )
            for sense in entry.iter()
            if sense.tag in ("sense", "subsense")
        ]
    return senses
