"""`align`: vector files or raw text in, a run folder out."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, TypeGuard

import torch

from mlm_clwe.corpus.known_pairs import Languages, list_unused, match_with_hub, read_known
from mlm_clwe.corpus.prepare import check_sources, prepare_corpora
from mlm_clwe.corpus.settings import CorpusSettings
from mlm_clwe.embeddings import Embeddings
from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import PathLike, atomic_folder, check_new_folder, format_suffix
from mlm_clwe.io.lexicon import Lexicon
from mlm_clwe.io.vector_files import (
    SUFFIXES,
    check_finite,
    is_alphabetical,
    read_vectors,
    write_vectors,
)
from mlm_clwe.io.vector_formats import NotVectors
from mlm_clwe.io.yaml import write_yaml
from mlm_clwe.mapping.fit import fit_recipe
from mlm_clwe.mapping.recipe import Recipe, load_recipe, name_of
from mlm_clwe.mapping.retrofit import retrofit
from mlm_clwe.mapping.text_vectors import vectors_from_text
from mlm_clwe.run.layout import MONOLINGUAL, RECIPE, TOKENS
from mlm_clwe.run.run import Run
from mlm_clwe.run.write import write_results
from mlm_clwe.settings import Seed, checked
from mlm_clwe.tensors import choose_device
from mlm_clwe.text.languages import language_codes
from mlm_clwe.text.policy import TextPolicy

Dictionary = Lexicon | PathLike

_ANY_ORDER = 1000  # words; a recipe starts from about so many first rows, or more


def _read_dictionaries(
    given: Dictionary | Mapping[str, Dictionary] | None,
    languages: Sequence[str],
    recipe: Recipe,
    encoding: str,
    vocabularies: Callable[[], Languages],
) -> dict[str, Lexicon]:
    hub, *others = languages
    if not isinstance(given, Mapping):
        given = {} if given is None else {others[0]: given}
    if unknown := given.keys() - set(others):
        raise ClweError(
            f"a dictionary pairs {hub} with {' or '.join(others)}, not with {min(unknown)}"
        )
    needed = name_of(recipe.seed) == "dictionary" or recipe.vectors.corpus == "code-switched"
    if needed and (missing := [language for language in others if language not in given]):
        raise ClweError(
            f"this recipe needs word pairs from {hub} to {missing[0]}: add --dictionary "
            f"{missing[0]}=FILE, or choose a recipe that needs none, such as vecmap"
        )
    return {
        language: source.likely()
        if isinstance(source, Lexicon)
        else read_known(source, encoding, hub, language, vocabularies)
        for language, source in given.items()
    }


def _vectors(
    language: str, source: Embeddings | PathLike, corpus: CorpusSettings, has_dictionary: bool
) -> Embeddings:
    options, policy = corpus.of(language), TextPolicy(language)
    if isinstance(source, Embeddings):
        check_finite(language, source.words, source.matrix)
        return replace(source.head(options["max_vocab"]), language=language)
    try:
        vectors = read_vectors(source, language, options["max_vocab"], policy, options["encoding"])
    except NotVectors as error:
        if format_suffix(source) in SUFFIXES.values():
            raise
        raise ClweError(f"{error}; if this is raw text and not vectors, add --text") from None
    if not has_dictionary and len(vectors) > _ANY_ORDER and is_alphabetical(vectors.words):
        raise ClweError(
            f"{source}: its words are in alphabetical order, and the recipes start from the first "
            "rows as the commonest words; sort its rows by frequency, or give a --dictionary"
        )
    return vectors


def _is_text(source: Embeddings | PathLike) -> TypeGuard[PathLike]:
    return not isinstance(source, Embeddings) and format_suffix(source) not in SUFFIXES.values()


def align(
    sources: Mapping[str, Embeddings | PathLike],
    out: PathLike,
    recipe: PathLike | Mapping[str, Any] = "vecmap",
    *,
    dictionary: Dictionary | Mapping[str, Dictionary] | None = None,
    text: bool = False,
    settings: Mapping[str, Any] | None = None,
    corpus: CorpusSettings | None = None,
    seed: int = 0,
    device: str = "auto",
) -> Run:
    """Align each language's vectors with those of the first, and write a run to `out`.

    `sources` are vectors or their files or, with `text`, corpora to train vectors on; a file
    that ends in .vec, .bin or .npz holds vectors even then. `recipe` is a name,
    a YAML file or its content, and `settings` changes it, as in {"seed.words": 2000}.
    A `dictionary` (one for each language after the first) takes the place of the recipe's seed.
    Of `corpus`, vector files use `max_vocab` and `encoding`.
    """
    started, corpus = time.perf_counter(), corpus or CorpusSettings()
    languages, plan = language_codes(sources), load_recipe(recipe, settings)
    text = text or plan.vectors.model == "counts"
    texts = {name: source for name, source in sources.items() if text and _is_text(source)}
    if len(languages) < 2:
        raise ClweError("give two languages or more, such as en=en.vec de=de.vec")
    if len(languages) > 2 and plan.vectors.model == "counts":
        raise ClweError("counts can be aligned for two languages only")
    if text and not texts:
        raise ClweError("this recipe reads raw text, but was given vectors")
    ready = [name for name in languages if name not in texts]
    is_joint = plan.vectors.model == "counts" or plan.vectors.corpus != "separate"
    if text and is_joint and ready:
        raise ClweError(f"this recipe reads raw text in every language, but {ready[0]} has vectors")
    checked("seed", seed, Seed)
    corpus.check_languages(languages)
    check_new_folder(out)
    processor = choose_device(device)
    of_texts = corpus.without(ready)
    starts = {name: e.start for name, e in check_sources(texts, of_texts).items()} if texts else {}
    # Large vector files take a while, so a dictionary is read first unless it needs their words.
    vectors = cache(lambda name: _vectors(name, sources[name], corpus, bool(dictionary)))

    def with_vectors(own: Mapping[str, Any]) -> list[Any]:
        return [own[name] if name in texts else vectors(name) for name in languages]

    lexicons = _read_dictionaries(
        dictionary, languages, plan, corpus.dictionary_encoding, lambda: with_vectors(starts)
    )
    with_vectors(starts)  # a faulty file is named before any training

    def fill(folder: Path) -> None:
        """A function, so that its maps of the tokens end before the folder is renamed."""
        corpora = prepare_corpora(texts, of_texts, folder / TOKENS) if texts else []
        words = with_vectors({each.language: each for each in corpora})
        known = match_with_hub(lexicons, words)
        trained = vectors_from_text(corpora, plan.vectors, known, seed) if texts else []
        for each in trained if plan.vectors.model != "counts" else ():
            write_vectors(each, folder / MONOLINGUAL / f"{each.language}.vec")
        inputs = with_vectors({each.language: each for each in trained})
        list_unused(lexicons, words, folder)

        torch.manual_seed(seed)
        maps, records = fit_recipe(inputs, plan, known, processor)
        for each_map in maps:
            each_map.save(folder)
        write_yaml(folder / RECIPE, plan.to_dict())
        aligned = [each_map.apply(each) for each_map, each in zip(maps, inputs, strict=True)]
        final = retrofit(aligned, known, plan.retrofit) if plan.retrofit else aligned
        summary = {
            "recipe": "custom" if isinstance(recipe, Mapping) else Path(recipe).name,
            "seed": seed,
            "processes": 1,
            "device": str(processor),
            "seconds": round(time.perf_counter() - started, 1),
            "mapping": records,
        }
        write_results(folder, final, summary, corpora, device, judged=aligned)

    with atomic_folder(out) as folder, torch.random.fork_rng([]):
        fill(folder)
        check_new_folder(out)  # another command may have taken it meanwhile
    return Run(out)
