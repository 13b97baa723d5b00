// Draws the charts that chart.go describes.
"use strict";

const number = (v) => v.toLocaleString("en", Math.abs(v) >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });
const compact = (v) => (Math.abs(v) >= 1e4 ? v.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 }) : number(v));
const formats = {
  clock: (v) => (v < 120 ? `${+v.toFixed(2)} s` : `${Math.floor(v / 60)} m ${+(v % 60).toFixed(1) || ""}`.trim()),
  seconds: (v) => (Math.abs(v) < 1 ? `${number(+(v * 1000).toFixed(3))} ms` : `${+v.toFixed(3)} s`),
  rate: (v) => `${compact(v)}/s`,
  count: compact,
  share: (v) => `${number(v * 100)}%`,
  nines: (v) => (v === 0 ? "min" : `p${+(100 - 100 / 10 ** v).toFixed(Math.max(Math.ceil(v) - 1, 0))}`),
};
const dashes = [[], [8, 4], [2, 3], [10, 3, 2, 3]];
const FONT = "11px system-ui, sans-serif";

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

function formatter(axis) {
  if (axis.ticks) return (v) => axis.ticks.find((t) => t.at === v)?.label ?? "";
  return (v) => (v == null ? "" : formats[axis.unit](v));
}

function axisOptions(axis, vertical) {
  const write = formatter(axis);
  const options = {
    label: axis.label, labelFont: FONT, labelSize: 16, font: FONT, stroke: colour("muted"),
    size: vertical ? 58 : 28, space: vertical ? 28 : 64,
    grid: { stroke: colour("rule"), width: 1 }, ticks: { show: false },
    values: (_, splits) => splits.map(write),
  };
  const within = (values) => (_, __, min, max) => values.filter((v) => v >= min && v <= max);
  if (axis.ticks) options.splits = within(axis.ticks.map((t) => t.at));
  if (axis.unit === "nines") options.splits = within([0, Math.log10(2), 1, 2, 3, 4, 5, 6, 7, 8]);
  if (axis.log) {
    options.splits = within(Array.from({ length: 24 }, (_, i) => +`1e${i - 9}`));
    options.filter = (_, splits) => splits;
  }
  return options;
}

// Neither range may be empty, even around one sample or a line of zeros.
function yRange(axis) {
  return (_, min, max) => {
    if (min == null) return axis.log ? [1, 10] : [0, 1];
    if (axis.log) return [10 ** Math.floor(Math.log10(min) - 0.05), 10 ** Math.ceil(Math.log10(max) + 0.01)];
    const least = { seconds: 0.001, share: 0.01, count: 4 }[axis.unit] ?? 1;
    return [Math.min(min * 1.1, 0), Math.max(max * 1.12, least)];
  };
}

function xExtent(spec, xs) {
  if (spec.x.ticks) return [-0.5, spec.x.ticks.length - 0.5];
  const min = spec.x.unit === "seconds" ? xs[0] : 0;
  const max = xs[xs.length - 1];
  return [min, max > min ? max : min + 1];
}

function seriesOptions(line, index, spec) {
  const stroke = colour(line.colour < 0 ? "neutral" : `c${line.colour}`);
  const write = formatter(spec.y);
  const options = {
    label: line.label, stroke, width: 2, dash: dashes[(line.dash ?? 0) % dashes.length].map((d) => d * devicePixelRatio),
    value: (_, v) => write(v), points: { show: false, size: 6, fill: stroke },
  };
  // A point with no neighbour draws no line, so it gets a dot.
  const lonely = new Set(line.x.filter((_, i) => line.y[i] != null && line.y[i - 1] == null && line.y[i + 1] == null));
  if (lonely.size > 0 && line.style !== "bars") {
    options.points.filter = (u) => u.data[0].flatMap((x, i) => (lonely.has(x) ? [i] : []));
  }
  switch (line.style) {
    case "area": return { ...options, fill: `${stroke}30` };
    case "steps": return { ...options, width: 1.5, fill: `${stroke}30`, paths: uPlot.paths.stepped({ align: 1 }) };
    case "points": return { ...options, points: { show: true, size: 7, fill: stroke } };
    case "fitted": return { ...options, width: 1, stroke: colour("ink"), dash: [] };
    case "bars": {
      const width = 0.8 / spec.lines.length;
      const disp = { x0: { unit: 1, values: (u) => u.data[0].map((x) => x - 0.4 + index * width) }, size: { unit: 1, values: () => [width * 0.9] } };
      return { ...options, width: 0, fill: line.dash ? `${stroke}${["b0", "80", "58"][(line.dash - 1) % 3]}` : stroke, paths: uPlot.paths.bars({ disp }) };
    }
    default: return options;
  }
}

function drawMarks(u, marks) {
  const { ctx, bbox } = u;
  const px = devicePixelRatio;
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, 0, bbox.width + 8 * px, bbox.top + bbox.height);
  ctx.clip();
  ctx.font = `${11 * px}px system-ui, sans-serif`;
  ctx.textBaseline = "bottom";
  const written = [];
  for (const mark of marks) {
    const from = u.valToPos(mark.from, "x", true);
    const to = u.valToPos(mark.to, "x", true);
    if (to < bbox.left || from > bbox.left + bbox.width + px) continue;
    ctx.fillStyle = mark.to > mark.from ? colour("unknown") + (to - from < 3 * px ? "90" : "26") : colour("muted");
    ctx.fillRect(from, bbox.top, Math.max(to - from, px), bbox.height);
    const width = ctx.measureText(mark.label).width;
    const left = Math.min(Math.max(from, bbox.left), bbox.left + bbox.width - width);
    if (written.some(([a, b]) => left < b && a < left + width)) continue;
    written.push([left, left + width + 4 * px]);
    ctx.fillStyle = colour("muted");
    ctx.textAlign = "left";
    ctx.fillText(mark.label, left, bbox.top - 2 * px);
  }
  ctx.restore();
}

let plots = [];

function draw(element) {
  const spec = charts[element.dataset.chart];
  const data = uPlot.join(spec.lines.map((line) => [line.x, line.y]));
  const extent = xExtent(spec, data[0]);
  const whole = (min, max) => !(max > min) || (min === data[0][0] && max === data[0][data[0].length - 1]);
  const writeX = formatter(spec.x);
  const linked = spec.x.unit === "clock";
  const plot = new uPlot({
    width: element.clientWidth, height: 210, padding: [18, 24, 0, 0],
    scales: {
      x: { time: false, range: (_, min, max) => (whole(min, max) ? extent : [min, max]) },
      y: { distr: spec.y.log ? 3 : 1, range: yRange(spec.y) },
    },
    axes: [axisOptions(spec.x, false), axisOptions(spec.y, true)],
    series: [{ label: " ", value: (_, v) => writeX(v) }, ...spec.lines.map((line, i) => seriesOptions(line, i, spec))],
    cursor: linked ? { sync: { key: "clock" }, y: false } : { y: false, drag: { x: !spec.x.ticks } },
    hooks: { drawAxes: [(u) => drawMarks(u, spec.marks ?? [])] },
  }, data, element);
  plots.push(plot);
}

function drawAll() {
  plots.forEach((plot) => plot.destroy());
  plots = [];
  document.querySelectorAll(".chart").forEach(draw);
}

function fitAll() {
  const widths = plots.map((plot) => plot.root.parentElement.clientWidth);
  plots.forEach((plot, i) => widths[i] !== plot.width && plot.setSize({ width: widths[i], height: plot.height }));
}

drawAll();
addEventListener("resize", fitAll);
addEventListener("toggle", fitAll, true); // a chart in a folded trial may have had no width
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
matchMedia("print").addEventListener("change", drawAll);
