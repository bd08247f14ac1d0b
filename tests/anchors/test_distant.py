"""A made-up language with suffixes, the verb last and another script."""

import numpy as np

import mlm_clwe as clwe

NOUNS, VERBS, NAMES, STORIES = 120, 40, 60, 400
CONSONANTS, VOWELS = "bdgklmnprstvz", "aeiou"
GEORGIAN = str.maketrans("bdgklmnprstvzaeiou", "ბდგკლმნპრსტვზაეიოუ")
CASES = {"": "", "the": "ni", "in": "da", "from": "tan", "with": "ule"}
POSSESSIVES = {"": "", "my": "im"}
TENSES = {"": "or", "did": "mis", "will": "ezek"}


def spell(count, rng):
    words = set()
    while len(words) < count:
        words.add(
            "".join(rng.choice(list(CONSONANTS)) + rng.choice(list(VOWELS)) for _ in range(3))
        )
    return list(rng.permutation(sorted(words)))


def clauses(meanings, rng):
    """Each story has a topic and a few people. A clause is (subject, verb, tense, phrases)."""

    def draw(first, count, around):
        odds = np.exp(14 * meanings[first : first + count] @ around) / (np.arange(count) + 15)
        return first + rng.choice(count, p=odds / odds.sum())

    for _ in range(STORIES):
        topic = meanings[rng.integers(NOUNS)]
        people = [draw(NOUNS + VERBS, NAMES, topic) for _ in range(2)]
        for _ in range(12):
            verb = draw(NOUNS, VERBS, topic)
            phrases = [
                (
                    rng.choice(list(CASES)),
                    rng.choice(list(POSSESSIVES)),
                    draw(0, NOUNS, 0.7 * (topic + meanings[verb])),
                )
                for _ in range(rng.integers(1, 4))
            ]
            yield rng.choice(people), verb, rng.choice(list(TENSES)), phrases


def write_pair(folder):
    """Return the files, and each hub word's stem in the other language."""
    rng = np.random.default_rng(0)
    meanings = rng.normal(size=(NOUNS + VERBS + NAMES, 30))
    meanings /= np.linalg.norm(meanings, axis=1, keepdims=True)
    spelt = spell(2 * len(meanings), rng)
    ours, theirs = spelt[: len(meanings)], spelt[len(meanings) :]
    theirs[-NAMES:] = [name.translate(str.maketrans("bdo", "ptu")) for name in ours[-NAMES:]]

    def isolating(subject, verb, tense, phrases):
        objects = (f"{case} {owner} {ours[noun]}" for case, owner, noun in phrases)
        return " ".join([ours[subject], tense, ours[verb], *objects, "."])

    def agglutinating(subject, verb, tense, phrases):
        objects = [theirs[noun] + POSSESSIVES[owner] + CASES[case] for case, owner, noun in phrases]
        words = [theirs[subject], *objects[::-1], theirs[verb] + TENSES[tense], "჻"]
        return " ".join(words).translate(GEORGIAN)

    files = {"aa": folder / "aa.txt", "bb": folder / "bb.txt"}
    for file, render in zip(files.values(), (isolating, agglutinating), strict=True):
        file.write_text("\n".join(render(*each) for each in clauses(meanings, rng)), "utf-8")
    stems = zip(ours[:-NAMES], theirs, strict=False)
    return files, {word: stem.translate(GEORGIAN) for word, stem in stems}


def test_most_words_that_are_no_names_find_their_stem(tmp_path):
    files, stems = write_pair(tmp_path)
    settings = {"stages.lstm": False, "corpus.min_count": 2}
    run = clwe.train(files, tmp_path / "run", settings=settings)
    found = run.lexicon("aa", "bb", [word for word in run["aa"].words if word in stems][:100])
    assert np.mean([each.target.startswith(stems[each.source]) for each in found]) > 0.8
