// The table of entries, and the lines above it that say what was found.
const PAGE = 30;
const rowOf = new Map();

function confidenceBadge(confidence) {
  const band = bandOf(confidence);
  const text = confidence === GIVEN ? "given" : `${confidence}% ${band}`;
  return element("span", [text], { className: `confidence ${band}` });
}

// A run made from vector files has no counts.
const frequency = (word) => (word.count ? `${numeral(word.count)}×` : `rank ${numeral(word.row + 1)}`);
const marked = (word) => (word.match < MATCH.none ? element("mark", [spelt(word)]) : spelt(word));

function entryRow(entry) {
  const [best, ...others] = entry.candidates;
  const href = addressOf({ ...readControls(), word: entry.id });
  const cells = [
    [element("a", [marked(entry)], { href, tabIndex: -1 }), " ", note(entry.language.code)],
    [best ? marked(best.word) : note("none")],
    best ? [confidenceBadge(best.confidence)] : [],
    joined(others.map(({ word }) => marked(word)), "\u00a0· "),
    [frequency(entry)],
  ];
  const row = element("tr", cells.map((cell) => element("td", cell)), { className: "entry", entry });
  rowOf.set(entry, row);
  return row;
}

function clearRows() {
  rowOf.clear();
  byId("rows").replaceChildren();
}

function addRows(found, count = PAGE) {
  byId("rows").append(...found.slice(rowOf.size, rowOf.size + count).map(entryRow));
  byId("more").hidden = rowOf.size >= found.length;
}

// The list is one stop for the Tab key; the arrow keys move within it.
function markRow(word) {
  const stop = rowOf.get(word) ?? rowOf.values().next().value;
  for (const [entry, row] of rowOf) {
    row.ariaCurrent = entry === word ? "true" : null;
    row.querySelector("a").tabIndex = row === stop ? 0 : -1;
  }
}

function missingWord(query) {
  const quoted = ["“", element("bdi", [query]), "”"], near = nearSpellings(query);
  const cut = languages.filter(({ size, candidates }) => candidates.length < size)
    .map(({ code, size, candidates }) => `the ${numeral(candidates.length)} commonest of ${numeral(size)} ${code} words`);
  return element("p", [
    ...(cut.length
      ? ["This page has no word ", ...quoted, `. It lists ${cut.join(" and ")}; “mlm-clwe translate” looks up any other. `]
      : ["This run has no word ", ...quoted, ". "]),
    ...(near.length ? ["Near spellings: ", ...joined(near.map(linkTo), ", ")] : ["No word is spelt much like it."]),
  ], { id: "missing" });
}

function showStatus(view, matches, shown) {
  const { search } = view, tally = [counted(shown, "entry", "entries")];
  const isMissing = search && !hasMatch(MATCH.exact) && !hasMatch(MATCH.loose);
  if (isMissing && shown) tally.push(" with it inside a word");
  if (search && !isMissing && !hasMatch(MATCH.exact)) tally.push(", though no word is spelt exactly so");
  if (matches > shown) {
    const href = addressOf({ search, sort: view.sort });
    tally.push(`; the filters hide ${numeral(matches - shown)}. `, element("a", ["Show all"], { href }));
  }
  byId("status").replaceChildren(
    isMissing ? missingWord(search) : "", element("p", tally, { id: "tally", className: "note" }));
  byId("rows").parentNode.hidden = !shown;
}
