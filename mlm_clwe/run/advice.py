"""The one step that is most likely to raise a run's accuracy."""

from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.run.usage import WORDS, Usage

# In tokens. Under the first, even running text may show no words that go together.
TINY_TEXT, SMALL_TEXT, LARGE_TEXT = 20_000, 100_000, 1_000_000
GOOD_ACCURACY = 40  # per cent; distant languages seldom pass it without parallel lines
MAX_OVERLAP = 0.15


def _rates(corpus: Corpus) -> dict[str, float]:
    rates = zip(corpus.vocabulary[:WORDS], corpus.counts / len(corpus.tokens), strict=False)
    return {word: rate for word, rate in rates if any(map(str.isalnum, word))}


def overlap(first: Corpus, second: Corpus) -> float:
    """The share of either text that the other has too, as the same words and numbers."""
    ours, theirs = _rates(first), _rates(second)
    return sum(min(rate, theirs.get(word, 0)) for word, rate in ours.items())


def _fault(usages: tuple[Usage, Usage]) -> str:
    for usage in usages:
        if not usage.is_running_text and len(usage.corpus.tokens) >= TINY_TEXT:
            return (
                f"next to no {usage.corpus.language} words go together, as they do in running "
                "text; give whole sentences, one on each line"
            )
    if (shared := overlap(*(usage.corpus for usage in usages))) > MAX_OVERLAP:
        return (
            f"{shared:.0%} of the two texts is the same words and numbers; take out markers, "
            "copied lines and lines in the other language"
        )
    return ""


def _choose(accuracy: int, usages: tuple[Usage, Usage] | None, has_lines: bool) -> tuple[str, str]:
    if usages:
        is_poor = accuracy < GOOD_ACCURACY
        if is_poor and (fault := _fault(usages)):
            return "cleaner text", fault
        smaller = min((usage.corpus for usage in usages), key=lambda corpus: len(corpus.tokens))
        if (tokens := len(smaller.tokens)) < (SMALL_TEXT if is_poor else LARGE_TEXT):
            return "more text", (
                f"{smaller.language} has {tokens:,} tokens; add text on the topics that both "
                "languages cover"
            )
        if is_poor and not has_lines:
            return "parallel lines", "give `train` some hundreds or more with --parallel"
    return "known pairs", "give some with --dictionary, or correct some with `mlm-clwe review`"


def next_step(
    accuracy: int, usages: tuple[Usage, Usage] | None, has_lines: bool
) -> tuple[str, str]:
    """The step's name, and a sentence about it. Without text, only pairs can be advised."""
    step, details = _choose(accuracy, usages, has_lines)
    return step, f"The best next step is {step}: {details}."
