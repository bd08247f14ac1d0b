// All that the page knows of one word.
const examples = JSON.parse(byId("example-data").textContent);

function sentences(word) {
  const own = examples[word.language.number];
  return (own?.uses[word.row] ?? []).map((number) => {
    const tokens = own.sentences[number].split(" ")
      .map((token) => (token === word.text ? element("mark", [token]) : token));
    return element("p", joined(tokens, " "), { dir: "auto", lang: word.language.code, className: word.language.colour });
  });
}

function wordList(title, id, items) {
  const list = element("ul", items.map((item) => element("li", item)), { id });
  return items.length ? [element("h3", [title]), list] : [];
}

function describe(word) {
  const { code, into } = word.language;
  const facts = word.hasEntry ? `${code} · ${frequency(word)}` : `${code} · no entry of its own on this page`;
  return [
    element("h2", [spelt(word), " ", note(facts)]),
    ...wordList(`Translations into ${into}`, "translations",
      word.candidates.map((each) => [linkTo(each.word), " ", confidenceBadge(each.confidence)])),
    ...wordList(`Neighbours in ${code}`, "neighbours", word.neighbours.map((each) => [linkTo(each)])),
  ];
}

function showEntry(word) {
  byId("about").replaceChildren(
    ...(word ? describe(word) : [element("h2", ["The shared space ", note("Choose a word to see it here")])]));
  const quoted = word ? [word, word.candidates[0]?.word].filter(Boolean).flatMap(sentences) : [];
  const title = element("h3", ["Examples, which do not translate each other"]);
  byId("examples").replaceChildren(...(quoted.length ? [title, ...quoted] : []));
}
