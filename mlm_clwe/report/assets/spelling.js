// Accents, Hebrew and Arabic vowel points and the nukta. The vowel signs of Indic scripts are letters.
const ACCENTS = /[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u0591-\u05bd\u05bf-\u05c2\u05c7\u0640\u064b-\u065f\u0670\u093c\u135d-\u135f]/g;
const INVISIBLE = /[\u00ad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]/g;
const APOSTROPHES = /[’‘ʼꞌ]/g;
const PLAIN = /^[a-z0-9]*$/;

// Decomposed, so that half a Hangul syllable matches while it is being typed.
function withoutAccents(text) {
  if (PLAIN.test(text)) return text;
  return text.toLowerCase().normalize("NFKD").replace(ACCENTS, "").replace(INVISIBLE, "")
    .replace(APOSTROPHES, "'").replaceAll("ı", "i").replaceAll("ς", "σ") || text;
}

// As one types it on an English keyboard: ŋ as ng, q'ij as qij, дом as dom.
function inLatin(text, letters) {
  if (PLAIN.test(text)) return text;
  let latin = "";
  for (const letter of text) latin += letters.get(letter);
  return latin.toLowerCase().replace(/['`]/g, "");
}

// A function that counts the edits from `typed` to a word, a swap as one, or gives Infinity past `limit`.
function editsFrom(typed, limit) {
  let [older, above, row] = [0, 1, 2].map(() => new Int32Array(typed.length + 1));
  return (word) => {
    if (Math.abs(word.length - typed.length) > limit) return Infinity;
    for (let j = 0; j <= typed.length; j++) above[j] = j;
    for (let i = 1; i <= word.length; i++) {
      const letter = word.charCodeAt(i - 1);
      let least = (row[0] = i);
      for (let j = 1; j <= typed.length; j++) {
        const other = typed.charCodeAt(j - 1);
        let edits = Math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + (letter === other ? 0 : 1));
        if (i > 1 && j > 1 && letter === typed.charCodeAt(j - 2) && other === word.charCodeAt(i - 2)) {
          edits = Math.min(edits, older[j - 2] + 1);
        }
        row[j] = edits;
        if (edits < least) least = edits;
      }
      if (least > limit) return Infinity;
      const spare = older;
      older = above;
      above = row;
      row = spare;
    }
    return above[typed.length] > limit ? Infinity : above[typed.length];
  };
}
