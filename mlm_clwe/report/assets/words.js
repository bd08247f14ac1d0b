// The run's words, from the columns that entries.py writes.
const COLOURS = 5;
const BANDS = [
  { name: "likely", from: 70, range: "70% or more" },
  { name: "possible", from: 30, range: "30 to 69%" },
  { name: "doubtful", from: 0, range: "under 30%" },
];
const GIVEN = 100; // the confidence of a pair that the user gave
const bandOf = (confidence) => BANDS.find((band) => confidence >= band.from).name;

class Word {
  constructor(text, row, language) {
    this.text = text;
    this.row = row;
    this.language = language;
    this.bare = withoutAccents(text);
    this.latin = inLatin(text, language.letters);
    this.hasLetters = /\p{L}/u.test(text);
    this.hasEntry = row < language.candidates.length;
    this.confidence = language.candidates[row]?.[1] ?? 0;
    this.relevance = this.place = 0; // set by the search
  }

  get id() { return `${this.language.code}:${this.text}`; }
  get match() { return this.language.matches[this.row]; }
  get count() { return this.language.counts[this.row]; }
  get x() { return this.language.places[2 * this.row]; }
  get y() { return this.language.places[2 * this.row + 1]; }
  get neighbours() { return (this.language.neighbours[this.row] ?? []).map((row) => this.language.words[row]); }

  get candidates() {
    const cells = this.language.candidates[this.row] ?? [], found = [];
    for (let at = 0; at < cells.length; at += 2) {
      found.push({ word: this.language.target.words[cells[at]], confidence: cells[at + 1] });
    }
    return found;
  }
}

const languages = JSON.parse(byId("word-data").textContent);
const languageOf = (code) => languages.find((language) => language.code === code);
languages.forEach((language, number) => {
  Object.assign(language, {
    number, colour: `colour-${number % COLOURS}`, target: languageOf(language.into), letters: new Map(language.latin),
    matches: new Uint8Array(language.words.length), // packed, as a search reads them for every candidate
  });
  language.words = language.words.map((text, row) => new Word(text, row, language));
});
const allWords = [].concat(...languages.map((language) => language.words));
const entries = allWords.filter((word) => word.hasEntry);
const wordsWithoutEntry = allWords.filter((word) => !word.hasEntry);

function wordWithId(id) {
  const colon = id.indexOf(":"), text = id.slice(colon + 1);
  return languageOf(id.slice(0, colon))?.words.find((word) => word.text === text);
}
