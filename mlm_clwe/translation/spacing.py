"""Words back into a line of text."""

from collections.abc import Sequence

import regex

from mlm_clwe.text.languages import has_dotless_i
from mlm_clwe.text.policy import HAN_AND_KANA, UNSPACED_ALPHABETS, TextPolicy

_QUOTED = regex.compile(r'" (.*?) "')
_NO_SPACE = regex.compile(
    r" (?=[\p{Terminal_Punctuation}\p{Pe}\p{Pf}%…])|(?<=[\p{Ps}\p{Pi}¿¡]) "
    r"|(?<=\w) (?=['-] \w)|(?<=\w ['’-]) (?=\w)|(?<=\d [.,:]) (?=\d)"
)
_UNSPACED = f"[{HAN_AND_KANA}{UNSPACED_ALPHABETS}，。、！？]"
_WITHIN_UNSPACED = regex.compile(f"(?<={_UNSPACED}) (?={_UNSPACED})")
_OPENING_LETTER = regex.compile(r"(?<=(?:^|[.!?]\W{0,3} )\W{0,3})\p{Ll}")


def join_words(words: Sequence[str], policy: TextPolicy) -> str:
    """The run keeps no letter case, so only the start of a sentence gets a capital."""
    line = " ".join(words)
    if not policy.pretokenised:
        line = _QUOTED.sub(r'"\1"', _NO_SPACE.sub("", line))
    if policy.segmenter:
        line = _WITHIN_UNSPACED.sub("", line)
    dotted = {"i": "İ"} if has_dotless_i(policy.language) else {}
    return _OPENING_LETTER.sub(lambda letter: dotted.get(letter[0], letter[0].title()), line)
