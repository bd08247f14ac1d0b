"""A draft as LIFT 0.13, the version that FLEx and WeSay exchange."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from mlm_clwe.dictionary.entries import Draft, Entry

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def _form(parent: Element, language: str, text: str, tag: str = "form") -> None:
    # A writing system's tag has hyphens, as in zh-Hans.
    SubElement(SubElement(parent, tag, lang=language.replace("_", "-")), "text").text = text


def _add_entry(lift: Element, entry: Entry, source: str, target: str) -> None:
    element = SubElement(lift, "entry", id=f"{source}_{entry.headword}")
    _form(SubElement(element, "lexical-unit"), source, entry.headword)
    for variant in entry.variants:
        _form(SubElement(element, "variant"), source, variant)
    for order, meaning in enumerate(entry.meanings):
        sense = SubElement(element, "sense", order=str(order))
        _form(sense, target, meaning.word, "gloss")
        # Notes, not traits, since the editors show them and let one delete them.
        if meaning.note:
            _form(SubElement(sense, "note"), target, meaning.note)
        for example in () if order else entry.examples:
            _form(SubElement(sense, "example"), source, example)
    _form(SubElement(element, "note"), target, f"Forms: {entry.counted_forms}")


def format_lift(draft: Draft) -> str:
    lift = Element("lift", version="0.13", producer="mlm-clwe")
    for entry in draft.entries:
        _add_entry(lift, entry, draft.source, draft.target)
    indent(lift)
    text = _NOT_XML.sub("\ufffd", tostring(lift, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'
