"""Which words a review asks about."""

import math
from itertools import groupby, islice

from mlm_clwe.run.answers import Answers
from mlm_clwe.run.run import Run, Translation

CANDIDATES = 4
# The commonest words are mostly grammar. They seldom have one translation, and teach little.
GRAMMAR_WORDS, GRAMMAR_SHARE = 150, 0.1
_POOL = 20  # words considered for each row


def choose_questions(run: Run, source: str, target: str, rows: int) -> list[list[Translation]]:
    """Frequent content words with doubtful translations, each with its candidates."""
    space, answers = run[source], Answers.load(run.folder).between(source, target)
    grammar = min(GRAMMAR_WORDS, int(GRAMMAR_SHARE * len(space)))
    unsettled = (
        word
        for word in (*space.words[grammar:], *space.words[:grammar])
        if any(map(str.isalpha, word)) and not any(answers.get(word, {}).values())
    )
    found = run.lexicon(source, target, islice(unsettled, _POOL * rows), CANDIDATES)
    questions = [list(group) for _, group in groupby(found, lambda entry: entry.source)]

    def usefulness(candidates: list[Translation]) -> tuple[bool, float]:
        row = space.index[candidates[0].source]
        return row >= grammar, (1 - candidates[0].confidence) / math.sqrt(row + 200)

    return sorted(questions, key=usefulness, reverse=True)[:rows]
