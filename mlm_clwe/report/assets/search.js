// Finding, filtering and ordering entries.
const MATCH = { exact: 0, loose: 1, start: 2, inside: 3, none: 4 };
const SUGGESTIONS = 8;
const alphabet = new Intl.Collator().compare;
const ORDERS = new Map([
  ["", (a, b) => a.relevance - b.relevance],
  ["common", (a, b) => a.row - b.row],
  ["rare", (a, b) => b.row - a.row],
  ["sure", (a, b) => b.confidence - a.confidence || a.row - b.row],
  ["doubtful", (a, b) => a.confidence - b.confidence || a.row - b.row],
  ["alphabet", (a, b) => a.place - b.place],
]);
const isWhole = (word) => word.match <= MATCH.loose;

function markMatches(query) {
  const exact = query.toLowerCase().normalize("NFC"), bare = withoutAccents(query);
  for (const word of allWords) {
    const at = query ? word.bare.indexOf(bare) : -1;
    word.match = !query ? MATCH.none
      : word.text === exact || word.text === query ? MATCH.exact
      : word.bare === bare || word.latin === bare ? MATCH.loose
      : at === 0 || word.latin.startsWith(bare) ? MATCH.start
      : at > 0 ? MATCH.inside : MATCH.none;
  }
}

// Lower is better: the word itself, the entries that offer it (the surest first), then parts of words.
function relevance(entry) {
  if (isWhole(entry)) return entry.match - 2;
  let best = entry.match < MATCH.none ? entry.match : Infinity;
  const cells = entry.language.candidates[entry.row], targets = entry.language.target.words;
  for (let at = 0; at < cells.length; at += 2) {
    const { match } = targets[cells[at]];
    if (match < MATCH.none) best = Math.min(best, match + 0.9 - cells[at + 1] / 200);
  }
  return best;
}

// Without a query, numbers and signs are left out.
function matching(query) {
  markMatches(query);
  return entries.filter((entry) => {
    entry.relevance = query ? relevance(entry) : 0;
    return query ? entry.relevance < Infinity : entry.hasLetters;
  });
}

function filtered(found, { from, band, top }) {
  return found.filter((entry) => (!from || entry.language.code === from)
    && (!band || bandOf(entry.confidence) === band) && (!top || entry.row < Number(top)));
}

function ordered(found, sort) {
  // Collating is slow, so it is done once, and only if asked for.
  if (sort === "alphabet" && entries[0].place === undefined) {
    [...entries].sort((a, b) => alphabet(a.text, b.text)).forEach((entry, place) => { entry.place = place; });
  }
  return found.sort(ORDERS.get(sort));
}

// The words of a phrase, then the words that are the fewest edits away, the commonest first.
function nearSpellings(query) {
  const bare = withoutAccents(query), parts = new Set(bare.split(/[^\p{L}\p{M}\p{N}']+/u));
  const edits = editsFrom(bare, bare.length < 4 ? 1 : bare.length < 8 ? 2 : 3);
  const tryLatin = PLAIN.test(bare), near = [];
  for (const word of allWords) {
    let distance = parts.size > 1 && parts.has(word.bare) ? 0 : edits(word.bare);
    if (tryLatin && word.latin !== word.bare) distance = Math.min(distance, edits(word.latin) + 0.5);
    if (distance < bare.length && word.hasLetters) near.push({ word, distance });
  }
  near.sort((a, b) => a.distance - b.distance || a.word.row - b.word.row);
  return near.slice(0, SUGGESTIONS).map(({ word }) => word);
}
