"""Choosing a language's text policy, and learning a segmenter where words have no spaces."""

import base64
import io
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import regex

from mlm_clwe.corpus.boundaries import cut_into_words
from mlm_clwe.corpus.orthography import apostrophe_places, word_separators
from mlm_clwe.text.policy import APOSTROPHES, HAN_AND_KANA, UNSPACED_ALPHABETS, TextPolicy

_TRAINING_CHARACTERS, _QUICK_CHARACTERS = 1_000_000, 100_000
_SPECIAL_PIECES = 3  # sentencepiece's unknown, start and end

_RUN = regex.compile(rf"[{HAN_AND_KANA}{UNSPACED_ALPHABETS}]{{1,1000}}")
_ALPHABETIC = regex.compile(rf"[{UNSPACED_ALPHABETS}]")
# Longer than nearly every word, so text that is already segmented has hardly any.
_PHRASE = regex.compile(rf"[{HAN_AND_KANA}]{{7,}}|[{UNSPACED_ALPHABETS}]{{16,}}")


def choose_policy(
    language: str, options: Mapping[str, Any], sample: str, quick: bool = False
) -> TextPolicy:
    """The policy that `CorpusSettings.of(language)` asks for, given the start of the text.

    With `quick`, a segmenter is good enough only to estimate sizes.
    """
    tokeniser, letters = options["tokeniser"], options["letters"]
    policy = TextPolicy(language, letters, pretokenised=tokeniser == "whitespace")
    glimpse = _stretches(sample)
    if tokeniser == "auto":
        separators = (sign for sign in word_separators(glimpse) if sign not in letters)
        policy = replace(policy, separators="".join(separators))
    if tokeniser == "sentencepiece" or (tokeniser == "auto" and _abounds(_PHRASE, glimpse)):
        text = policy.normalise(sample[: _QUICK_CHARACTERS if quick else _TRAINING_CHARACTERS])
        return replace(policy, segmenter=_learn_segmenter(text))
    if tokeniser != "auto":
        return policy
    if set(letters).isdisjoint(APOSTROPHES):
        text = policy.with_spaces(sample[:_TRAINING_CHARACTERS]).lower()
        policy = replace(policy, apostrophes=apostrophe_places(text))
    return replace(policy, split_han=not _abounds(_RUN, glimpse))


def _stretches(sample: str) -> str:
    """100 stretches from all over the sample."""
    starts = range(0, len(sample), max(len(sample) // 100, 500))
    return " ".join(sample[start : start + 500] for start in starts)


def _abounds(pattern: regex.Pattern[str], text: str) -> bool:
    return sum(map(len, pattern.findall(text))) > len(text) / 10


def _learn_segmenter(text: str) -> str:
    # Without repeats: boilerplate would become pieces, and it slows the trainer badly.
    runs = list(dict.fromkeys(_RUN.findall(text)))
    characters = Counter("".join(runs))
    if not runs:
        return ""
    if len(_ALPHABETIC.findall("".join(runs))) > characters.total() / 2:
        # In an alphabet, branching entropy finds syllables, so sentencepiece chooses the pieces.
        # Heaps' law: about as many as a text of this length has common words.
        size = len(characters) + round(10 * characters.total() ** 0.5)
        return _train(runs, vocab_size=size, max_sentencepiece_length=12)

    # Among Han and kana, sentencepiece would choose common phrases, so it is given the words.
    words = cut_into_words(runs)
    pieces = {word: count for word, count in Counter(words).items() if count > 1} | characters
    with TemporaryDirectory() as folder:
        seeds = Path(folder, "pieces.tsv")
        seeds.write_bytes("".join(f"{piece}\t{pieces[piece]}\n" for piece in pieces).encode())
        size = len(pieces) + _SPECIAL_PIECES
        return _train(words, vocab_size=size, seed_sentencepieces_file=str(seeds))


def _train(texts: list[str], **options: Any) -> str:
    """A unigram model, in base64."""
    from sentencepiece import SentencePieceTrainer

    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(texts),
        model_writer=model,
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",
        add_dummy_prefix=False,
        num_threads=1,  # the model depends on the number of threads
        minloglevel=2,
        **options,
    )
    return base64.b64encode(model.getvalue()).decode()
