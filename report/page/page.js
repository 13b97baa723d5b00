// Draws the charts that chart.go describes, and keeps them fitted to the screen or the paper.

let plots = [];
let printing = false;
const paper = matchMedia("print");

// A browser draws for print before it lays out the paper, so these are fixed: they fit A4, alone or two abreast.
const PAPER_WIDTH = { alone: 640, abreast: 314 };

function widthOf(element) {
  if (!printing && !paper.matches) return element.clientWidth;
  return element.closest(".charts").children.length > 1 ? PAPER_WIDTH.abreast : PAPER_WIDTH.alone;
}

function draw(element) {
  const spec = charts[element.dataset.chart];
  const data = uPlot.join(spec.lines.map((line) => [line.x, line.y]));
  const extent = xExtent(spec, data[0]);
  // uPlot makes up a range of its own around a single x.
  const whole = (min, max) => data[0].length === 1 || !(max > min) || (min === data[0][0] && max === data[0].at(-1));
  const series = spec.lines.map((line, i) => seriesOptions(line, i, spec));
  const cursor = spec.x.unit === "clock" ? { sync: { key: "clock" } } : { drag: { x: !spec.x.ticks } };
  element.replaceChildren();
  const plot = new uPlot({
    width: widthOf(element), height: 200, padding: [8, 24, 0, 0], legend: { show: false },
    scales: {
      x: { time: false, range: (_, min, max) => (whole(min, max) ? extent : [min, max]) },
      y: { distr: spec.y.log ? 3 : 1, range: yRange(spec.y) },
    },
    axes: [axisOptions(spec.x, false), axisOptions(spec.y, true)],
    series: [{}, ...series],
    // Left to itself, uPlot would take each line's nearest point, wherever that is.
    cursor: { ...cursor, y: false, dataIdx: (u) => stopAt(u, spec), points: spec.lines[0].style === "bars" ? { show: false } : {} },
    hooks: { drawAxes: [addMarks(element, spec.marks ?? [])], setCursor: [] },
  }, data, element);
  const show = addLegend(element, plot, spec, series);
  plot.hooks.setCursor.push((u) => {
    const x = data[0][stopAt(u, spec)];
    show(x);
    // The cursor stands on the x that is read, however far the mouse is from it.
    if (x != null) u.over.querySelector(".u-cursor-x").style.transform = `translateX(${u.valToPos(x, "x")}px)`;
  });
  addKeys(element, plot, spec, show);
  plots.push(plot);
}

function drawAll() {
  plots.forEach((plot) => plot.destroy());
  plots = [];
  document.querySelectorAll(".chart").forEach(draw);
}

function fitAll() {
  const widths = plots.map((plot) => widthOf(plot.root.parentElement));
  plots.forEach((plot, i) => widths[i] !== plot.width && plot.setSize({ width: widths[i], height: plot.height }));
}

drawAll();
addEventListener("resize", fitAll);
addEventListener("toggle", fitAll, true); // a chart in a folded trial may have had no width
addEventListener("beforeprint", () => { printing = true; fitAll(); });
addEventListener("afterprint", () => { printing = false; fitAll(); });
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
paper.addEventListener("change", drawAll);
