from itertools import pairwise

from mlm_clwe.corpus.prepare import prepare_corpora
from mlm_clwe.corpus.settings import CorpusSettings
from mlm_clwe.corpus.synthetic import generate_languages

LINES = [
    line.replace("e", "é") for line in generate_languages(words=60, sentences=150).sentences["aa"]
]
TEXT = "".join(f"{line}\n" for line in LINES)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def prepare(source, folder, language="aa", keep=None, **settings):
    (corpus,) = prepare_corpora(
        {language: source}, CorpusSettings(**settings), folder / "tokens", keep
    )
    return corpus


def prepare_text(text, folder, **options):
    return prepare(write(folder / "text.txt", text), folder, **options)


def sentences_of(corpus):
    words = [*corpus.words, None]
    return [[words[i] for i in corpus.tokens[a:b]] for a, b in pairwise(corpus.offsets)]


def content_of(corpus):
    return corpus.words, corpus.counts.tolist(), corpus.size, sentences_of(corpus)
