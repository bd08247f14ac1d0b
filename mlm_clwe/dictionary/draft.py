"""A run's lexicon as the entries of a dictionary."""

from collections.abc import Mapping, Sequence
from itertools import chain, zip_longest

from mlm_clwe.corpus.corpus import Corpus
from mlm_clwe.dictionary.entries import Draft, Entry, Meaning
from mlm_clwe.dictionary.paradigms import find_paradigms, headword_of
from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import PathLike
from mlm_clwe.report.examples import example_sentences
from mlm_clwe.run.answers import Answers
from mlm_clwe.run.folder import stored_corpus
from mlm_clwe.run.layout import TOKENS
from mlm_clwe.run.run import Run, Translation, check_limits, load

MEANINGS = 3
_SPARE_CANDIDATES = 2  # as several are forms of one word
_SUREST_GUESS = 0.99


def _is_word(token: str) -> bool:
    return any(map(str.isalpha, token))


def _counts(corpus: Corpus | None) -> dict[str, int]:
    return dict(zip(corpus.words, corpus.counts.tolist(), strict=True)) if corpus else {}


def form_columns(run: Run, source: str, found: Sequence[Translation]) -> dict[str, list]:
    """The headword and the count of each translated word."""
    heads = headword_of(find_paradigms(run[source]))
    counts = _counts(stored_corpus(run.folder, source))
    return {
        "headword": [heads[each.source] for each in found],
        "count": [counts.get(each.source) for each in found],
    }


def _meanings(
    candidates: Sequence[Translation], answers: Mapping[str, bool], heads: Mapping[str, str]
) -> list[Meaning]:
    """Of all the forms' candidates, each word once and with its best confidence.

    `answers` are the user's for the headword. One for another form is a guess, as the grouping is.
    """
    groups: dict[str, dict[str, float]] = {}
    for each in candidates:
        if _is_word(each.target) and answers.get(each.target, True):
            forms = groups.setdefault(heads.get(each.target, each.target), {})
            forms[each.target] = max(each.confidence, forms.get(each.target, 0))
    known = [Meaning(word, 1.0) for word, right in answers.items() if right]
    for word, _ in known:
        groups.pop(heads.get(word, word), None)
    guesses = [
        Meaning(
            head if head in forms else max(forms, key=forms.__getitem__),
            min(max(forms.values()), _SUREST_GUESS),
        )
        for head, forms in groups.items()
    ]
    return known + sorted(guesses, key=lambda meaning: -meaning.confidence)


def _with_examples(entries: Sequence[Entry], corpus: Corpus, count: int) -> list[Entry]:
    """A sentence for the headword, then for other forms, before a second one for any."""
    shown = [[entry.headword, *entry.variants][:count] for entry in entries]
    found = example_sentences(corpus, chain.from_iterable(shown), count)
    filled = []
    for entry, forms in zip(entries, shown, strict=True):
        in_turn = filter(None, chain.from_iterable(zip_longest(*(found[form] for form in forms))))
        filled.append(entry._replace(examples=list(dict.fromkeys(in_turn))[:count]))
    return filled


def draft_dictionary(
    run: Run | PathLike,
    source: str | None = None,
    target: str | None = None,
    top: int = MEANINGS,
    min_confidence: float = 0.0,
    examples: int = 0,
) -> Draft:
    """An entry for each headword that has a meaning of `min_confidence`, with up to `top` of them.

    Numbers and signs get none. `examples` is how many sentences of the run's text an entry quotes.
    """
    run = load(run)
    source, target = run.direction(source, target)
    check_limits(top, min_confidence)
    corpus = stored_corpus(run.folder, source)
    if examples < 0:
        raise ClweError(f"the number of examples must be 0 or more, not {examples}")
    if examples and corpus is None:
        raise ClweError(
            f"{run.folder}: holds no {source} text in {TOKENS}/ to take examples from; "
            "ask for none, or run `train` on the text"
        )
    candidates: dict[str, list[Translation]] = {}
    for each in run.lexicon(source, target, top=top + _SPARE_CANDIDATES):
        candidates.setdefault(each.source, []).append(each)
    answers = Answers.load(run.folder).between(source, target)
    heads, counts = headword_of(find_paradigms(run[target])), _counts(corpus)
    entries = []
    for headword, forms in find_paradigms(run[source]).items():
        pooled = [each for form in forms for each in candidates.get(form, ())]
        meanings = _meanings(pooled, answers.get(headword, {}), heads)[:top]
        meanings = [meaning for meaning in meanings if meaning.confidence >= min_confidence]
        if meanings and _is_word(headword):
            entries.append(Entry(headword, {f: counts.get(f) for f in forms}, meanings, []))
    if corpus and examples:
        entries = _with_examples(entries, corpus, examples)
    return Draft(source, target, entries)
