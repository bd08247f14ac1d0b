// Users' text reaches the page only through `element`, which makes text nodes and never markup.
const byId = (id) => document.getElementById(id);
const numeral = new Intl.NumberFormat("en").format;
const counted = (count, one, many) => `${numeral(count)} ${count === 1 ? one : many}`;
const joined = (items, between) => items.flatMap((item, at) => (at ? [between, item] : [item]));

function element(tag, children = [], properties = {}) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const note = (...children) => element("span", children, { className: "note" });

// Isolated, so that a right-to-left word does not reorder what stands around it.
function spelt(word) {
  return element("bdi", [word.text], { lang: word.language.code, className: word.language.colour });
}
