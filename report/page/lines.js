// How each line looks, in its chart and in the legend.

const dashes = [[], [8, 4], [2, 3], [10, 3, 2, 3], [4, 4], [8, 3, 2, 3, 2, 3], [2, 8], [18, 4]];
const rising = [0, 6, 6, 0], falling = [0, 0, 6, 6], level = [0, 3, 6, 3], upright = [3, 0, 3, 6];
const hatches = [[rising], [level], [falling], [rising, falling], [upright], [level, upright], []];

function newCanvas(width, height) {
  const canvas = Object.assign(document.createElement("canvas"), { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const ctx = canvas.getContext("2d");
  ctx.scale(devicePixelRatio, devicePixelRatio);
  return ctx;
}

// A bar has no dashes, so it is hatched instead.
function barFill(stroke, dash) {
  if (!dash) return stroke;
  const ctx = newCanvas(6, 6);
  ctx.strokeStyle = stroke;
  for (const [x0, y0, x1, y1] of hatches[(dash - 1) % hatches.length]) {
    ctx.moveTo(x0, y0);
    ctx.lineTo(x1, y1);
  }
  ctx.stroke();
  return ctx.createPattern(ctx.canvas, "repeat");
}

// Bars stand side by side only where they share an x.
function barPaths(spec, index) {
  const shared = spec.lines.reduce((sum, line) => sum + line.x.length, 0) > Object.keys(spec.stops).length;
  const width = shared ? 0.8 / spec.lines.length : 0.8;
  const left = (x) => x - 0.4 + (shared ? index * width : 0) + width * 0.05;
  return uPlot.paths.bars({ disp: { x0: { unit: 1, values: (u) => u.data[0].map(left) }, size: { unit: 1, values: () => [width * 0.9] } } });
}

function seriesOptions(line, index, spec) {
  const stroke = paletteColour(line.colour);
  const dash = line.dash ?? 0;
  const options = {
    label: line.label, stroke, width: 2 + 2 * Math.floor(dash / dashes.length), dash: dashes[dash % dashes.length].map((d) => d * devicePixelRatio),
    points: { show: false, size: 6, fill: stroke },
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
    case "fitted": return { ...options, width: 8, alpha: 0.3 };
    case "bars": return { ...options, width: dash ? 1 : 0, dash: [], fill: barFill(stroke, dash), paths: barPaths(spec, index) };
    default: return options;
  }
}

// sample draws a piece of a line from the very options that the chart was given.
function sample(line, options) {
  const px = devicePixelRatio, ctx = newCanvas(32, 12);
  ctx.resetTransform(); // dashes and hatches are in the device's pixels
  Object.assign(ctx, { strokeStyle: options.stroke, fillStyle: options.fill ?? options.stroke, lineWidth: options.width * px, globalAlpha: options.alpha ?? 1 });
  ctx.setLineDash(options.dash);
  if (line.style === "bars") {
    ctx.rect(8 * px, px / 2, 18 * px, 11 * px);
    ctx.fill();
  } else {
    if (options.fill) ctx.fillRect(0, 6 * px, 32 * px, 6 * px);
    ctx.moveTo(0, 6 * px);
    ctx.lineTo(32 * px, 6 * px);
  }
  ctx.stroke();
  return ctx.canvas;
}
