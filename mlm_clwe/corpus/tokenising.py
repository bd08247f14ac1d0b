"""From blocks of lines to sentences of word ids, in worker processes when the text is large."""

import signal
from array import array
from collections import defaultdict, deque
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Future
from dataclasses import dataclass
from itertools import chain, count, islice

import regex

from mlm_clwe.core.errors import ClweError
from mlm_clwe.core.text import TextPolicy
from mlm_clwe.corpus.reading import Block

MAX_SENTENCE_TOKENS = 100
# Workers take longer to start than this many blocks take to tokenise.
SERIAL_BLOCKS = 12

_MIN_SENTENCE_TOKENS = 4  # anything shorter is likely an initial or an abbreviation
_MAX_DEFAULT_WORKERS = 8  # one reader cannot feed more
_CLOSERS = r"""[\p{Pe}\p{Pf}"']*"""
_END = rf"[\p{{Sentence_Terminal}}…]{_CLOSERS}\s"
_SPACED_SENTENCE = regex.compile(rf".*?{_END}|.+", regex.DOTALL)
_SENTENCE = regex.compile(rf".*?(?:{_END}|[。！？]+[」』”）]*)|.+", regex.DOTALL)


@dataclass(frozen=True)
class TokenisedBlock:
    words: list[str]  # in the order of first use
    tokens: array  # int32 positions in `words`
    lengths: array  # int32, one for each sentence
    share_read: float


def tokenise_block(block: Block, policy: TextPolicy) -> TokenisedBlock:
    ids: defaultdict[str, int] = defaultdict(count().__next__)
    tokens, lengths = array("i"), array("i")
    for line in block.lines:
        for sentence in split_sentences(line, policy):
            tokens.fromlist(list(map(ids.__getitem__, sentence)))
            lengths.append(len(sentence))
    return TokenisedBlock(list(ids), tokens, lengths, block.share_read)


def split_sentences(line: str, policy: TextPolicy) -> list[list[str]]:
    """A line's words: one sentence if they fit, otherwise several. No word is dropped."""
    text = policy.normalise(line)
    words = policy.split(text)
    if len(words) <= MAX_SENTENCE_TOKENS:
        return [words] if words else []
    sentences: list[list[str]] = []
    for part in (_SPACED_SENTENCE if policy.pretokenised else _SENTENCE).findall(text):
        if sentences and len(sentences[-1]) < _MIN_SENTENCE_TOKENS:
            sentences[-1] += policy.split(part)
        else:
            sentences.append(policy.split(part))
    return [chunk for sentence in sentences for chunk in _even_chunks(sentence)]


def _even_chunks(words: list[str]) -> list[list[str]]:
    parts = -(-len(words) // MAX_SENTENCE_TOKENS)
    return [words[len(words) * i // parts : len(words) * (i + 1) // parts] for i in range(parts)]


def tokenise_blocks(
    blocks: Iterator[Block], policy: TextPolicy, workers: int
) -> Iterator[TokenisedBlock]:
    """Tokenise in order, holding only a few blocks for each worker."""
    for block in islice(blocks, None if workers == 1 else SERIAL_BLOCKS):
        yield tokenise_block(block, policy)
    if (following := next(blocks, None)) is None:
        return

    # Unlike multiprocessing's, loky's workers never import the caller's script again.
    import loky

    workers = workers or min(loky.cpu_count(), _MAX_DEFAULT_WORKERS)
    # The timeout ends workers whose parent was killed.
    pool = loky.ProcessPoolExecutor(
        workers, timeout=60, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)
    )
    pending: deque[Future[TokenisedBlock]] = deque()
    try:
        for block in chain([following], blocks):
            pending.append(pool.submit(tokenise_block, block, policy))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenExecutor:
        raise ClweError("a tokenising process died; try again with --workers 1") from None
    finally:
        pool.shutdown()
