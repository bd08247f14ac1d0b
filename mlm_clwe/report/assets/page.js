// What each action of the reader does.
const MOST_ROWS = 2000; // that a link opens in order to reach its word
const ROOM_FOR_ROWS = 120; // pixels under the first result
const narrow = matchMedia("(max-width: 959px)");
const panel = byId("panel"), searchBox = byId("search");
const drawer = element("tr", [element("td", [], { colSpan: 5 })], { id: "drawer" });
let found = [], chosen;

// Without a choice of the reader's, the panel shows the best match of the search.
function choose(word) {
  chosen = word;
  const unlisted = () => wordsWithoutEntry.find(isWhole);
  const best = () => (found[0]?.relevance < 0 ? found[0] : unlisted() ?? found[0]);
  const shown = word ?? (searchBox.value.trim() ? best() : undefined);
  // On a narrow screen, the panel opens under the word's row.
  const opener = narrow.matches && rowOf.get(word);
  const home = opener ? drawer.firstChild : byId("side");
  if (panel.parentNode !== home) home.append(panel);
  if (opener) opener.after(drawer);
  else drawer.remove();
  markRow(shown);
  showEntry(shown);
  showOnMap(shown);
}

function showResults(word) {
  const view = readControls(), matches = matching(view.search);
  found = ordered(filtered(matches, view), view.sort);
  const place = found.indexOf(word);
  clearRows();
  addRows(found, PAGE + (place < MOST_ROWS ? Math.max(place, 0) : 0));
  showStatus(view, matches.length, found.length);
  choose(word);
}

function bringResultsIntoView() {
  const first = rowOf.values().next().value ?? byId("status");
  const isAbove = byId("filters").getBoundingClientRect().top < byId("bar").getBoundingClientRect().bottom - 1;
  const end = (featured.size && !narrow.matches ? mapBox : first).getBoundingClientRect().bottom;
  // The visual viewport ends where a phone's keyboard starts.
  if (isAbove || end + (narrow.matches ? ROOM_FOR_ROWS : 0) > visualViewport.height) byId("workbench").scrollIntoView();
}

function focusRow(row) {
  row?.querySelector("a").focus({ preventScroll: true });
  row?.scrollIntoView({ block: drawer.isConnected ? "start" : "nearest" });
}

function openEntry(word) {
  choose(word);
  writeAddress(word);
}

function followAddress() {
  showResults(readAddress());
  byId("share").textContent = "Copy link";
  if (location.hash) bringResultsIntoView();
  focusRow(rowOf.get(chosen));
}

function step(from, by) {
  const place = found.indexOf(from) + by;
  if (place < 0) return searchBox.focus();
  if (place >= found.length) return;
  if (place >= rowOf.size) addRows(found);
  openEntry(found[place]);
  focusRow(rowOf.get(found[place]));
}

for (const name of CONTROLS) {
  byId(name).addEventListener("input", () => {
    showResults();
    writeAddress();
    bringResultsIntoView();
  });
}
searchBox.addEventListener("keydown", (event) => {
  if (event.isComposing || !["ArrowDown", "Enter"].includes(event.key)) return;
  event.preventDefault();
  step(undefined, 1);
});
byId("rows").addEventListener("click", (event) => {
  const row = event.target.closest(".entry");
  const isSelectingText = !event.target.closest("a") && !getSelection().isCollapsed;
  if (!row || event.ctrlKey || event.metaKey || isSelectingText) return;
  event.preventDefault();
  openEntry(narrow.matches && row.entry === chosen ? undefined : row.entry);
  focusRow(row);
});
byId("rows").addEventListener("keydown", (event) => {
  const row = event.target.closest(".entry");
  if (!row || !["ArrowDown", "ArrowUp"].includes(event.key)) return;
  event.preventDefault();
  step(row.entry, event.key === "ArrowDown" ? 1 : -1);
});
byId("more").addEventListener("click", () => {
  const next = found[rowOf.size];
  addRows(found);
  focusRow(rowOf.get(next));
});
byId("share").addEventListener("click", copyLink);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === searchBox || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  searchBox.focus();
  searchBox.select();
});
addEventListener("hashchange", followAddress);
narrow.addEventListener("change", () => choose(chosen));

const [source] = languages, headwords = matching("");
byId("band").append(...BANDS.map(({ name, range }) => new Option(`${name}: ${range}`, name)));
byId("bands").append(` From ${source.code} to ${source.into}, `, ...joined(BANDS.map(({ name, range }) => {
  const view = { from: source.code, band: name }, count = filtered(headwords, view).length;
  return element("span", [element("a", [`${numeral(count)} ${count === 1 ? "is" : "are"} ${name}`], { href: addressOf(view) }), ` (${range})`]);
}), ", "), ".");
followAddress();
