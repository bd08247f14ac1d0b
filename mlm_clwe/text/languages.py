"""Language codes. They become file names and keys, so their form is restricted."""

import re
from collections.abc import Iterable
from functools import cache

from mlm_clwe.errors import ClweError

# In a per-language setting, the key that stands for every language not named.
DEFAULT = "default"

_CODE = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,31}")
# The ISO 639 codes of Turkish and Azerbaijani, for which Unicode has a casing of its own.
_DOTLESS_I = {"tr", "tur", "az", "aze", "azj", "azb"}


def language_code(value: object) -> str:
    """Return a valid code, such as `en`, `pt-BR` or `zh_Hans`, or raise a `ClweError`."""
    if not isinstance(value, str) or not _CODE.fullmatch(value) or value == DEFAULT:
        raise ClweError(
            f"{value!r} cannot be a language code: use up to 32 ASCII letters, digits, - and _, "
            "starting with a letter, such as en, pt-BR or zh_Hans"
        )
    return value


def language_codes(values: Iterable[object]) -> list[str]:
    """Valid codes in order. A repeat is refused, in any letter case, as file systems ignore it."""
    codes: dict[str, str] = {}
    for code in map(language_code, values):
        if code.lower() in codes:
            raise ClweError(f"the language {code} is given twice; each needs a code of its own")
        codes[code.lower()] = code
    return list(codes.values())


def primary_code(language: str) -> str:
    """`azj` for `azj_Latn`."""
    return re.split("[-_]", language)[0].lower()


@cache
def has_dotless_i(language: str) -> bool:
    return primary_code(language) in _DOTLESS_I
