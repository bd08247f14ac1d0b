"""From blocks of lines to sentences of word ids, in worker processes when the text is large."""

import signal
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from dataclasses import dataclass
from itertools import chain, compress, islice

import numpy as np
import regex

from mlm_clwe.corpus.reading import Block
from mlm_clwe.errors import ClweError
from mlm_clwe.text.policy import TextPolicy

MAX_SENTENCE_TOKENS = 100
# Workers take longer to start than this many more blocks take to tokenise.
SERIAL_BLOCKS = 2

_MIN_SENTENCE_TOKENS = 4  # anything shorter is likely an initial or an abbreviation
_MAX_DEFAULT_WORKERS = 8  # one reader cannot feed more
_ENDS_SENTENCE = regex.compile(r"""(?r)[\p{Sentence_Terminal}…][\p{Pe}\p{Pf}"']*""")
_UNSPACED_END = regex.compile(r"[。！？]+[\p{Pe}\p{Pf}]*")


@dataclass(frozen=True)
class TokenisedBlock:
    words: list[str]  # in the order of first use
    tokens: np.ndarray  # positions in `words`
    lengths: np.ndarray  # one for each sentence
    share_read: float

    def sums(self, values: np.ndarray) -> np.ndarray:
        """From a value for each token, their sum in each sentence."""
        return np.add.reduceat(values, self.lengths.cumsum() - self.lengths)

    def positions(self) -> np.ndarray:
        """Each token's place in its sentence."""
        starts = self.lengths.cumsum() - self.lengths
        return np.arange(len(self.tokens)) - starts.repeat(self.lengths)

    def without(self, sentences: np.ndarray) -> "TokenisedBlock":
        """Less the sentences of a mask, and the words that only they hold."""
        tokens = self.tokens[(~sentences).repeat(self.lengths)]
        is_used = np.bincount(tokens, minlength=len(self.words)) > 0
        words, rows = list(compress(self.words, is_used.tolist())), is_used.cumsum() - 1
        return TokenisedBlock(words, rows[tokens], self.lengths[~sentences], self.share_read)


def tokenise_block(block: Block, policy: TextPolicy) -> TokenisedBlock:
    """Give the words that `policy.tokenise` would, in sentences of bounded length.

    Most strings between spaces are repeats, so each distinct one is tokenised only once.
    """
    lines = list(map(policy.with_spaces, block.lines)) if policy.separators else block.lines
    if policy.segmenter:
        lines = [_UNSPACED_END.sub(r"\g<0> ", line) for line in lines]
    distinct, strings, line_ends = _number(lines)
    distinct = policy.normalise("\n".join(distinct)).split("\n") if distinct else []
    words, spellings, spelling_ends = _number(policy.space_out(distinct))

    # Put each string's words in its place.
    sizes = np.diff(spelling_ends)[strings]
    string_ends = np.concatenate([[0], np.cumsum(sizes)])
    shifts = np.repeat(spelling_ends[strings] - string_ends[:-1], sizes)
    tokens = spellings[shifts + np.arange(len(shifts))]

    bounds = string_ends[line_ends]
    is_long = np.diff(bounds) > MAX_SENTENCE_TOKENS
    in_long_lines = np.unique(strings[np.repeat(is_long, np.diff(line_ends))]).tolist()
    final = [i for i in in_long_lines if _ENDS_SENTENCE.match(distinct[i])]
    ends = string_ends[1:][np.isin(strings, final)].tolist()
    spans = zip(bounds[:-1][is_long].tolist(), bounds[1:][is_long].tolist(), strict=True)
    cuts = [cut for start, stop in spans for cut in _cuts(start, stop, ends)]
    bounds = np.concatenate([bounds, np.array(cuts, np.int64)])
    return TokenisedBlock(words, tokens, np.diff(np.unique(bounds)), block.share_read)


def _number(texts: Sequence[str]) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The distinct strings between spaces, every string's position among them, and the texts'
    boundaries. Arrow counts several times as fast as a dictionary does."""
    import pyarrow
    from pyarrow import compute

    encoded = [text.encode(errors="ignore") for text in texts]  # JSON may hold half an emoji
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    buffers = map(pyarrow.py_buffer, (offsets, b"".join(encoded)))
    split = compute.utf8_split_whitespace(
        pyarrow.LargeStringArray.from_buffers(len(texts), *buffers)
    )
    strings = split.flatten().dictionary_encode()
    distinct, positions = strings.dictionary.to_pylist(), np.from_dlpack(strings.indices)
    bounds = np.from_dlpack(split.offsets).astype(np.int64)
    if "" in distinct:  # from white space at the edge of a text, or an empty one
        empty = distinct.index("")
        bounds -= np.flatnonzero(positions == empty).searchsorted(bounds)
        positions = positions[positions != empty]
        return distinct[:empty] + distinct[empty + 1 :], positions - (positions > empty), bounds
    return distinct, positions, bounds


def _cuts(start: int, stop: int, sentence_ends: list[int]) -> Iterator[int]:
    """Cut a long line where its sentences end, and a sentence that is too long into even parts."""
    inside = sentence_ends[bisect_right(sentence_ends, start) : bisect_left(sentence_ends, stop)]
    for end in [*inside, stop]:
        if end == stop or min(end - start, stop - end) >= _MIN_SENTENCE_TOKENS:
            parts = -(-(end - start) // MAX_SENTENCE_TOKENS)
            yield from (start + (end - start) * part // parts for part in range(1, parts + 1))
            start = end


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
