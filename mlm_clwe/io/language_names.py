"""Languages as headers and file names call them, by ISO 639."""

import re
from functools import cache

from mlm_clwe.text.languages import primary_code


def _plain(name: str) -> str:
    return name.partition(" (")[0].lower()  # as in "Swahili (macrolanguage)"


def names_of(code: str) -> set[str]:
    """The code and the English names of its language, in lower case."""
    from iso639 import Lang, is_language

    if not is_language(primary_code(code), ("pt1", "pt2b", "pt3")):
        return {code.lower()}
    language = Lang(primary_code(code))
    return {code.lower(), *map(_plain, [language.name, *language.other_names()])}


@cache
def major_names() -> set[str]:
    """Of the languages with a two-letter code. Many other names are ordinary words too."""
    from iso639 import iter_langs

    return {_plain(language.name) for language in iter_langs() if language.pt1}


@cache
def _iso_code(code: str) -> str | None:
    """The shortest, of the macrolanguage if there is one: `sw` for `swh-Latn`."""
    from iso639 import Lang, is_language

    if not is_language(primary_code(code), ("pt1", "pt2b", "pt3")):
        return None
    language = Lang(primary_code(code))
    language = language.macro() or language
    return language.pt1 or language.pt3


def is_same_language(tag: str, code: str) -> bool | None:
    """None if it cannot be told, as people make up codes for all but the major languages."""
    first, second = _iso_code(tag), _iso_code(code)
    if code and primary_code(tag) == primary_code(code) or first and first == second:
        return True
    return False if first and second and len(first) == len(second) == 2 else None


def code_in_name(stem: str) -> str | None:
    """The part of a file's name that is a language code: `tr` of `wiki.tr` or `vectors-tr`."""
    from iso639 import is_language

    dotted, pieces = stem.split("."), re.split("[._-]", stem)
    # Most strings of three letters are the code of some language, so those of two come first.
    for parts, kind in ((dotted, "pt1"), (dotted, "pt3"), (pieces, "pt1")):
        if found := [part for part in parts if is_language(primary_code(part), kind)]:
            return found[0]
    return None
