import argparse

import pytest

from mlm_clwe.cli.arguments import add_corpus_options, corpus_options, parse_sources
from mlm_clwe.corpus.settings import CorpusSettings
from mlm_clwe.errors import ClweError
from mlm_clwe.io.yaml import load_yaml


def settings_from(line):
    parser = argparse.ArgumentParser()
    add_corpus_options(parser)
    return CorpusSettings(**corpus_options(parser.parse_args(line.split())))


def test_sources_keep_their_order_and_awkward_codes():
    sources = parse_sources(["no=a", "to=b", "pt-BR=lang=pt/*.txt", "zh_Hans=hf:x/y"])
    assert list(sources.items()) == [
        ("no", "a"),
        ("to", "b"),
        ("pt-BR", "lang=pt/*.txt"),
        ("zh_Hans", "hf:x/y"),
    ]


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        (["en=a", "en=b"], "en is given twice"),
        (["en=a", "EN=b"], "EN is given twice"),
        (["english.txt"], "expected LANGUAGE=PATH"),
        (["en="], "expected LANGUAGE=PATH"),
        (["../en=a"], "cannot be a language code"),
        (["en.x=a"], "cannot be a language code"),
        (["default=a"], "cannot be a language code"),
    ],
)
def test_bad_sources(pairs, message):
    with pytest.raises(ClweError, match=message):
        parse_sources(pairs)


def test_an_option_holds_for_all_languages_or_for_one():
    settings = settings_from("--min-count haw=1 --min-count 3 --max-vocab en=900 --letters=-=")
    values = [settings.of(language) for language in ("haw", "en")]
    assert [(v["min_count"], v["max_vocab"], v["letters"]) for v in values] == [
        (1, CorpusSettings.max_vocab, "-="),
        (3, 900, "-="),
    ]


def test_norwegian_needs_no_quotes_in_yaml():
    assert CorpusSettings(**load_yaml("min_count: {no: 2}")).of("no")["min_count"] == 2


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--min-count 0", "min_count must be greater than 0, not 0"),
        ("--min-count en=few", "--min-count needs N or LANGUAGE=N"),
        ("--max-vocab 9000000", "less than or equal to 2000000"),
        ("--tokeniser en=moses", "tokeniser must be 'auto', "),
        ("--workers -1", "workers must be"),
    ],
)
def test_bad_options(line, message):
    with pytest.raises(ClweError, match=message):
        settings_from(line)
