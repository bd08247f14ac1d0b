// The address holds the whole view, so that a link, a reload and the Back button all restore it.
const CONTROLS = ["search", "from", "band", "top", "sort"];

function addressOf(view) {
  return `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value))}`;
}

function linkTo(word) {
  return element("a", [spelt(word)], { href: addressOf({ search: word.text, word: word.id }) });
}

const readControls = () => Object.fromEntries(CONTROLS.map((name) => [name, byId(name).value.trim()]));

// Sets the controls, and returns the word that the address names.
function readAddress() {
  const view = new URLSearchParams(location.hash.slice(1));
  for (const name of CONTROLS) {
    byId(name).value = view.get(name) ?? "";
    if (byId(name).selectedIndex < 0) byId(name).value = "";
  }
  return wordWithId(view.get("word") ?? "");
}

function writeAddress(word) {
  byId("share").textContent = "Copy link";
  try {
    history.replaceState(null, "", addressOf({ ...readControls(), word: word?.id }));
  } catch {
    // Safari refuses more than some changes a second, as from a held key. The next one catches up.
  }
}

async function copyLink() {
  try {
    await navigator.clipboard.writeText(location.href);
    byId("share").textContent = "Copied";
  } catch {
    prompt("Copy this link:", location.href);
  }
}
