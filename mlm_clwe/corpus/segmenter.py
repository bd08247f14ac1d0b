"""Choosing a language's text policy, and learning a segmenter where words have no spaces."""

import base64
import io
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import regex

from mlm_clwe.core.text import HAN_AND_KANA, UNSPACED_ALPHABETS, TextPolicy

_TRAINING_CHARACTERS = 1_000_000

_RUN = regex.compile(rf"[{HAN_AND_KANA}{UNSPACED_ALPHABETS}]{{1,1000}}")
# Longer than nearly every word, so text that is already segmented has hardly any.
_PHRASE = regex.compile(rf"[{HAN_AND_KANA}]{{7,}}|[{UNSPACED_ALPHABETS}]{{16,}}")


def choose_policy(language: str, options: Mapping[str, Any], sample: str) -> TextPolicy:
    """The policy that `CorpusSettings.of(language)` asks for, given the start of the text."""
    tokeniser = options["tokeniser"]
    policy = TextPolicy(language, options["letters"], pretokenised=tokeniser == "whitespace")
    if tokeniser == "sentencepiece" or (tokeniser == "auto" and _abounds(_PHRASE, sample)):
        words = policy.tokenise(sample[:_TRAINING_CHARACTERS])
        return replace(policy, segmenter=_learn_segmenter(words))
    if tokeniser == "auto" and not _abounds(_RUN, sample):
        return replace(policy, split_han=True)
    return policy


def _abounds(pattern: regex.Pattern[str], sample: str) -> bool:
    """Whether matches cover a tenth of the sample, judged by 100 stretches from all over it."""
    starts = range(0, len(sample), max(len(sample) // 100, 500))
    text = " ".join(sample[start : start + 500] for start in starts)
    return sum(map(len, pattern.findall(text))) > len(text) / 10


def _learn_segmenter(words: list[str]) -> str:
    from sentencepiece import SentencePieceTrainer

    # Without repeats: boilerplate would become pieces, and it slows the trainer badly.
    runs = list(dict.fromkeys(_RUN.findall(" ".join(words))))
    text = "".join(runs)
    if not text:
        return ""
    alphabetic = len(regex.findall(rf"[{UNSPACED_ALPHABETS}]", text)) > len(text) / 2
    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(runs),
        model_writer=model,
        # Heaps' law: about as many pieces as a text of this length has common words.
        vocab_size=len(set(text)) + round(10 * len(text) ** 0.5),
        hard_vocab_limit=False,
        max_sentencepiece_length=12 if alphabetic else 6,
        character_coverage=1.0,
        normalization_rule_name="identity",
        add_dummy_prefix=False,
        num_threads=1,  # the model depends on the number of threads
        minloglevel=2,
    )
    return base64.b64encode(model.getvalue()).decode()
