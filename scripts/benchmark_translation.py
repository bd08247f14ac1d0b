"""BLEU of `translate --text`, and how many glosses occur in the true translation, both ways.

    python scripts/benchmark_translation.py RUN en=parallel/en.txt fr=parallel/fr.txt

The two files translate each other line by line, and the run must not have seen them. BLEU is
sacrebleu's, on lower-case runs of letters, marks and digits, with any other character alone.
"""

import argparse
import logging
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sacrebleu import corpus_bleu

from mlm_clwe.cli.arguments import parse_sources
from mlm_clwe.gloss.glosses import gloss_text
from mlm_clwe.run.run import Run, load
from mlm_clwe.sentences.texts import read_texts
from mlm_clwe.text.policy import TextPolicy
from mlm_clwe.translation.translator import translate_text


@contextmanager
def timed(task: str) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"  {task}: {time.perf_counter() - wall:.1f} s, {time.process_time() - cpu:.1f} s of CPU")


def bleu(lines: Sequence[str], references: Sequence[str], language: str) -> str:
    ours, theirs = (
        [" ".join(TextPolicy(language).tokenise(line)) for line in each]
        for each in (lines, references)
    )
    score = corpus_bleu(ours, [theirs], tokenize="none", force=True)
    return f"{score.score:.1f} (length {score.sys_len / score.ref_len:.2f})"


def first_answers(run: Run, lines: Sequence[str], source: str, target: str) -> dict[str, str]:
    words = sorted({word for line in lines for word in run.tokenise(line, source)})
    return {each.source: each.target for each in run.lexicon(source, target, words)}


def score_translation(run: Run, texts: dict[str, list[str]], source: str, target: str) -> None:
    lines, first = texts[source], first_answers(run, texts[source], source, target)
    plain = [" ".join(first.get(w, w) for w in run.tokenise(line, source)) for line in lines]
    with timed("one line, with any training"):
        translate_text(run, lines[:1], source, target)
    with timed(f"{len(lines)} lines"):
        found = translate_text(run, lines, source, target)
    scores = (bleu(each, texts[target], target) for each in (found, plain))
    print("  BLEU {}; word by word {}".format(*scores))


def score_gloss(run: Run, texts: dict[str, list[str]], source: str, target: str) -> None:
    """Of all words, so one without a gloss is wrong. Clipped, a true word confirms one gloss."""
    with timed("gloss"):
        sentences = gloss_text(run, texts[source], source, target)
    first = first_answers(run, texts[source], source, target)
    counts: Counter[str] = Counter()
    for sentence, reference in zip(sentences, texts[target], strict=True):
        true = Counter(w for w in run.tokenise(reference, target) if any(map(str.isalnum, w)))
        words = [word for word in sentence.words if word.status != "sign"]
        counts["words"] += len(words)
        for name, meanings in (
            ("gloss", [word.meaning for word in words]),
            ("first answer", [first.get(word.word, "") for word in words]),
        ):
            counts[name] += sum(meaning in true for meaning in meanings)
            counts[f"{name} clipped"] += (Counter(meanings) & true).total()
        counts.update(word.status for word in words)
        counts.update(f"{word.status} found" for word in words if word.meaning in true)
    for name in ("gloss", "first answer"):
        share, clipped = (counts[key] / counts["words"] for key in (name, f"{name} clipped"))
        print(f"  {name}: {share:.1%} of {counts['words']} words occur; clipped {clipped:.1%}")
    for status in filter(counts.get, ("likely", "doubtful", "unknown")):
        print(f"  {status}: {counts[f'{status} found'] / counts[status]:.1%} of {counts[status]}")


def main() -> None:
    tasks = {"translation": score_translation, "gloss": score_gloss}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    parser.add_argument("texts", nargs=2, metavar="LANGUAGE=FILE")
    parser.add_argument("--only", choices=tasks)
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    run = load(options.run)
    texts = {name: read_texts(path) for name, path in parse_sources(options.texts).items()}
    if len(set(map(len, texts.values()))) > 1:
        parser.error("the two files must have equally many lines")
    for source, target in (list(texts), list(texts)[::-1]):
        print(f"{source}-{target}", flush=True)
        for name in [options.only] if options.only else tasks:
            tasks[name](run, texts, source, target)


if __name__ == "__main__":
    main()
