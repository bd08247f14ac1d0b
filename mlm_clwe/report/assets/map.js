// The map. A label is drawn only where it covers no other.
const LABEL_HEIGHT = 22, LABEL_PADDING = 10, MAP_MARGIN = 44;
const LEAST_SPAN = 1200; // of geometry.py's 10,000, so that a tight group keeps some surroundings
const mapBox = byId("map"), ruler = document.createElement("canvas").getContext("2d");
const landmarks = allWords.filter((word) => word.row < word.language.mapped).sort((a, b) => a.row - b.row);
const camera = { x: 0, y: 0, scale: 1, width: 0, height: 0 };
let featured = new Map(); // the chosen word, its translations and its neighbours, each with its role

const onScreen = (word) => ({
  x: (word.x - camera.x) * camera.scale + camera.width / 2,
  y: (word.y - camera.y) * camera.scale + camera.height / 2,
});
const overlap = (a, b) => Math.abs(a.x - b.x) < (a.width + b.width) / 2 && Math.abs(a.y - b.y) < (a.height + b.height) / 2;
const inFrame = ({ x, y, width = 0, height = 0 }) =>
  x >= width / 2 && x <= camera.width - width / 2 && y >= height / 2 && y <= camera.height - height / 2;

function path(steps, className) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", "path");
  node.setAttribute("d", steps.join(""));
  node.setAttribute("class", className);
  return node;
}
const line = (from, to) => `M${from.x} ${from.y}L${to.x} ${to.y}`;
const dot = (point) => line(point, point);

// The first free place on rings around the point.
function freePlace(point, width, taken, rings) {
  for (let ring = 0; ring < rings; ring++) {
    for (const turn of [9, 3, 0, 6, 10, 8, 2, 4, 11, 7, 1, 5]) {
      const gap = 7 + 12 * ring, angle = (turn * Math.PI) / 6;
      const box = {
        x: point.x + Math.cos(angle) * (gap + width / 2),
        y: point.y + Math.sin(angle) * (gap + LABEL_HEIGHT / 2),
        width: width + 2, height: LABEL_HEIGHT + 2,
      };
      if (inFrame(box) && !taken.some((other) => overlap(box, other))) return box;
    }
  }
}

function drawMap() {
  const visible = (words) => words.filter((word) => inFrame(onScreen(word)));
  const [chosen] = featured.keys(), leading = visible([...featured.keys()]), dots = visible(landmarks);
  const taken = leading.map((word) => ({ ...onScreen(word), width: 10, height: 10 }));
  const labels = [], leaders = [], { fontFamily } = getComputedStyle(mapBox);

  function label(word, role, rings) {
    const font = `${role === "landmark" ? "12px" : role === "neighbour" ? "14px" : "bold 14px"} ${fontFamily}`;
    ruler.font = font;
    const width = Math.min(Math.ceil(ruler.measureText(word.text).width) + LABEL_PADDING, camera.width / 2);
    const box = freePlace(onScreen(word), width, taken, rings);
    if (!box) return;
    // Room around a landmark keeps the dots in sight.
    taken.push(role === "landmark" ? { ...box, width: width + 30, height: 2 * LABEL_HEIGHT } : box);
    // The lists above the map hold the same links for the keyboard.
    const link = Object.assign(linkTo(word), { className: `${role} ${word.language.colour}`, tabIndex: -1, draggable: false });
    Object.assign(link.style, {
      font, width: `${width}px`, lineHeight: `${LABEL_HEIGHT}px`,
      left: `${box.x - width / 2}px`, top: `${box.y - LABEL_HEIGHT / 2}px`,
    });
    labels.push(link);
    if (role !== "landmark") leaders.push(line(onScreen(word), box));
  }
  for (const word of leading) label(word, featured.get(word), 25);
  const others = dots.filter((word) => word.hasLetters && !featured.has(word));
  for (const word of others.slice(0, chosen ? 10 : 80)) label(word, "landmark", 1);

  mapBox.classList.toggle("focused", Boolean(chosen));
  mapBox.firstElementChild.replaceChildren(
    ...languages.map((language) =>
      path(dots.filter((word) => word.language === language).map(onScreen).map(dot), `dots ${language.colour}`)),
    ...[...featured].slice(1).map(([word, role]) =>
      path([line(onScreen(chosen), onScreen(word))], `tie ${role} ${word.language.colour}`)),
    path(leaders, "leader"),
    ...leading.map((word) => path([dot(onScreen(word))], `point ${word.language.colour}`)));
  byId("labels").replaceChildren(...labels);
}

function frame(words) {
  const [x, y] = ["x", "y"].map((axis) => {
    const values = words.map((word) => word[axis]);
    const low = values.reduce((a, b) => Math.min(a, b)), high = values.reduce((a, b) => Math.max(a, b));
    return { middle: (low + high) / 2, span: Math.max(high - low, LEAST_SPAN) };
  });
  const { clientWidth: width, clientHeight: height } = mapBox;
  const scale = Math.min((width - 2 * MAP_MARGIN) / x.span, (height - MAP_MARGIN) / y.span);
  Object.assign(camera, { x: x.middle, y: y.middle, scale, width, height });
  drawMap();
}

function showOnMap(word) {
  featured = new Map(word && [
    [word, "chosen"],
    ...word.candidates.map((each) => [each.word, "translation"]),
    ...word.neighbours.map((each) => [each, "neighbour"]),
  ]);
  frame(word ? [...featured.keys()] : landmarks);
}

function moveMap(right, down, zoom = 1) {
  camera.x += right / camera.scale;
  camera.y += down / camera.scale;
  camera.scale *= zoom;
  drawMap();
}

const MAP_KEYS = new Map([
  ["ArrowLeft", [-40, 0]], ["ArrowRight", [40, 0]], ["ArrowUp", [0, -40]], ["ArrowDown", [0, 40]],
]);
mapBox.addEventListener("keydown", (event) => {
  if (!MAP_KEYS.has(event.key) || event.altKey || event.metaKey) return;
  event.preventDefault();
  moveMap(...MAP_KEYS.get(event.key));
});
let grip;
mapBox.addEventListener("pointerdown", (event) => { grip = event; });
mapBox.addEventListener("pointermove", (event) => {
  if (!event.buttons) grip = undefined;
  if (!grip) return;
  const right = grip.clientX - event.clientX, down = grip.clientY - event.clientY;
  if (Math.hypot(right, down) < 4) return; // a click may wobble
  mapBox.setPointerCapture(event.pointerId);
  grip = event;
  moveMap(right, down);
});
byId("zoom-in").addEventListener("click", () => moveMap(0, 0, 1.6));
byId("zoom-out").addEventListener("click", () => moveMap(0, 0, 1 / 1.6));
byId("whole-map").addEventListener("click", () => frame(landmarks));
byId("legend").append(...languages.map(({ code, colour }) => element("b", [`● ${code} `], { className: colour })));
new ResizeObserver(() => {
  if (mapBox.clientWidth !== camera.width) showOnMap(featured.keys().next().value);
}).observe(mapBox);
