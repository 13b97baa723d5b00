// Marks: each has a row of text above its chart, with bars where it lies on the x axis.

function append(parent, tag, className, textContent = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent }));
}

// inView gives the spans of a mark that a zoom leaves, in CSS pixels from the plot's left edge.
function inView(u, mark) {
  const { min, max } = u.scales.x;
  return (mark.spans ?? []).filter(([from, to]) => to >= min && from <= max)
    .map(([from, to]) => [u.valToPos(Math.max(from, min), "x"), u.valToPos(Math.min(to, max), "x")]);
}

function shade(u, mark) {
  const { ctx, bbox } = u, px = devicePixelRatio, tint = paletteColour(mark.colour);
  ctx.save();
  for (const [from, to] of inView(u, mark)) {
    if (mark.shaded) {
      ctx.fillStyle = `${tint}26`;
      ctx.fillRect(bbox.left + from * px, bbox.top, (to - from) * px, bbox.height);
    }
    ctx.fillStyle = tint + (from === to ? "" : "70");
    if (!mark.shaded || to - from < 3) [from, to].forEach((edge) => ctx.fillRect(bbox.left + edge * px, 0, px, bbox.top + bbox.height));
  }
  ctx.restore();
}

function place(u, mark, row) {
  const left = u.bbox.left / devicePixelRatio, spans = inView(u, mark), [label, track] = row.children;
  // The label starts at its first bar, unless it would then pass the right edge.
  label.style.marginLeft = `${Math.max(Math.min(left + (spans[0]?.[0] ?? 0), u.width - textWidth(u, mark.label) - 2), 0)}px`;
  track.replaceChildren();
  for (const [from, to] of spans) {
    const width = Math.max(to - from, 5);
    Object.assign(append(track, "i", "").style, { left: `${left + (from + to - width) / 2}px`, width: `${width}px`, background: paletteColour(mark.colour) });
  }
}

// addMarks returns the hook that keeps the rows in step with the plot.
function addMarks(element, marks) {
  const rows = marks.map((mark) => {
    const row = append(element, "div", "chart-mark");
    append(row, "div", "label", mark.label);
    append(row, "div", "track");
    return row;
  });
  return (u) => marks.forEach((mark, i) => {
    shade(u, mark);
    place(u, mark, rows[i]);
  });
}
