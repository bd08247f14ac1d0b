// Plotly takes longer to start than all the rest, so it waits until a plot is asked for.
function drawPlots(section) {
  if (!window.Plotly) document.body.append(element("script", [byId("plotly-source").textContent]));
  const figures = JSON.parse(section.querySelector("script").textContent);
  // All the cells first, so that each plot is drawn at its final width.
  const cells = figures.map(() => section.querySelector(".plots").appendChild(element("div")));
  figures.forEach((figure, at) => Plotly.newPlot(cells[at], figure.data, figure.layout, {
    responsive: true, displaylogo: false, modeBarButtons: [["toImage", "pan2d", "zoom2d", "resetScale2d"]],
  }));
}

for (const section of document.querySelectorAll("details")) {
  section.addEventListener("toggle", () => drawPlots(section), { once: true });
}
