// The axes of a chart. Only their ticks are written here: every value that is read off a line comes from Go.
"use strict";

const FONT = "12px system-ui, sans-serif"; // 9 pt on paper
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const paletteColour = (index) => colour(index < 0 ? "neutral" : `c${index}`);

const number = (v) => (v + 0).toLocaleString("en", { notation: Math.abs(v) >= 1e4 ? "compact" : "standard", maximumSignificantDigits: 7 });
const formats = {
  clock: (v) => (v < 120 ? `${number(v)} s` : `${Math.floor(v / 60)} m ${+(v % 60).toFixed(3) || ""}`.trim()),
  seconds: (v) => (Math.abs(v) < 1 ? `${number(v * 1000)} ms` : `${number(v)} s`),
  rate: (v) => `${number(v)}/s`,
  count: number,
  share: (v) => `${number(v * 100)}%`,
  nines: (v) => (v === 0 ? "min" : `p${+(100 - 100 / 10 ** v).toFixed(8)}`),
};

function textWidth(u, text) {
  u.ctx.save();
  u.ctx.font = FONT;
  const { width } = u.ctx.measureText(text);
  u.ctx.restore();
  return width;
}

// uncrowded blanks each label that would run into the one before it.
function uncrowded(u, splits, labels) {
  const { min, max } = u.scales.x;
  const pixels = (u.width - 110) / (max - min); // the plot's own width is not settled yet
  let free = -Infinity;
  return labels.map((label, i) => {
    const half = textWidth(u, label) / 2;
    if (splits[i] * pixels - half < free) return "";
    free = splits[i] * pixels + half + 3;
    return label;
  });
}

function axisOptions(axis, vertical) {
  const write = axis.ticks ? (v) => axis.ticks[v].label : formats[axis.unit];
  const options = {
    label: axis.label, labelFont: FONT, labelSize: 18, font: FONT, stroke: colour("muted"),
    size: vertical ? 64 : 26, space: vertical ? 28 : 64,
    grid: { stroke: colour("rule"), width: 1 }, ticks: { show: false },
    values: (u, splits) => (vertical ? splits.map(write) : uncrowded(u, splits, splits.map(write))),
  };
  const within = (values) => (_, __, min, max) => values.filter((v) => v >= min && v <= max);
  if (axis.ticks) options.splits = within(axis.ticks.map((t) => t.at));
  if (axis.unit === "nines") options.splits = within([0, Math.log10(2), 1, 2, 3, 4, 5, 6, 7, 8]);
  if (axis.log) {
    options.splits = within(Array.from({ length: 24 }, (_, i) => +`1e${i - 9}`));
    options.filter = (_, splits) => splits;
    // The axis starts under 1 so that a bar of 1 shows, but there is no tenth of a message.
    if (axis.unit === "count") options.values = (_, splits) => splits.map((v) => (v < 1 ? "" : write(v)));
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

// The extent takes in every mark, so that none is lost beyond an edge.
function xExtent(spec, xs) {
  if (spec.x.ticks) return [-0.5, spec.x.ticks.length - 0.5];
  const min = spec.x.unit === "seconds" ? xs[0] : 0;
  const max = (spec.marks ?? []).flatMap((mark) => mark.spans ?? []).reduce((most, [, to]) => Math.max(most, to), xs.at(-1));
  return [min, max > min ? max : min + 1];
}
