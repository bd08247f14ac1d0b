// Finding, filtering and ordering entries.
const MATCH = { exact: 0, loose: 1, start: 2, inside: 3, none: 4 };
const TIER = 200; // of relevance: more than any confidence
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
  const exact = query.toLowerCase().normalize("NFC"), bare = withoutAccents(query), tryLatin = PLAIN.test(bare);
  function match(word) {
    const at = word.bare.indexOf(bare);
    if (at === 0 && word.bare.length === bare.length) {
      return word.text === exact || word.text === query ? MATCH.exact : MATCH.loose;
    }
    if (tryLatin && word.latin.startsWith(bare)) return word.latin === bare ? MATCH.loose : MATCH.start;
    return at === 0 ? MATCH.start : at > 0 ? MATCH.inside : MATCH.none;
  }
  for (const { words, matches } of languages) {
    if (query) words.forEach((word, row) => { matches[row] = match(word); });
    else matches.fill(MATCH.none);
  }
}

const hasMatch = (match) => languages.some(({ matches }) => matches.includes(match));

// Lower is better: the word itself, the entries that offer it (the surest first), then parts of words.
function relevance({ row, language }) {
  const own = language.matches[row], cells = language.candidates[row], { matches } = language.target;
  if (own <= MATCH.loose) return own - MATCH.start;
  let best = own * TIER;
  for (let at = 0; at < cells.length; at += 2) best = Math.min(best, (matches[cells[at]] + 1) * TIER - 1 - cells[at + 1]);
  return best;
}

// Without a query, numbers and signs are left out.
function matching(query) {
  markMatches(query);
  return entries.filter((entry) => {
    entry.relevance = query ? relevance(entry) : 0;
    return query ? entry.relevance < MATCH.none * TIER : entry.hasLetters;
  });
}

function filtered(found, { from, band, top }) {
  return found.filter((entry) => (!from || entry.language.code === from)
    && (!band || bandOf(entry.confidence) === band) && (!top || entry.row < Number(top)));
}

function ordered(found, sort) {
  // Collating is slow, so it is done once, and only if asked for.
  if (sort === "alphabet" && !entries[0].place) {
    [...entries].sort((a, b) => alphabet(a.text, b.text)).forEach((entry, at) => { entry.place = at + 1; });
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
