// The legend, and reading a chart's values by mouse or keyboard.

// stopAt is the index of the x that the cursor reads, or null. All lines are read at that one x.
function stopAt(u, spec) {
  if (u.cursor.left < 0) return null;
  const xs = u.data[0], x = u.posToVal(u.cursor.left, "x");
  if (spec.x.ticks) return xs.includes(Math.round(x)) ? xs.indexOf(Math.round(x)) : null;
  if (spec.x.bin) return Math.max(xs.findLastIndex((from) => from <= x + spec.x.bin / 1000), 0);
  // A linked chart may be asked for a time that it does not reach.
  const reach = spec.x.unit === "clock" ? (xs.length > 1 ? xs[1] - xs[0] : 0.25) / 2 : Infinity;
  return x < xs[0] - reach || x > xs.at(-1) + reach ? null : u.valToIdx(x);
}

// addLegend returns the function that shows the values at an x, and gives them as a sentence.
function addLegend(element, u, spec, options) {
  const legend = append(element, "div", "chart-legend");
  const where = append(legend, "div", "at");
  const stops = new Map(Object.entries(spec.stops).map(([x, text]) => [+x, text]));
  const entries = spec.lines.map((line, i) => {
    const button = append(legend, "button", "entry");
    button.append(sample(line, options[i]));
    append(button, "span", "name", line.label);
    const value = append(button, "b", "value");
    value.style.minWidth = `${line.text.reduce((most, text) => Math.max(most, text.length), 0) + 1}ch`; // so that nothing moves under the mouse
    button.ariaPressed = true;
    button.onclick = () => {
      u.setSeries(i + 1, { show: !u.series[i + 1].show });
      button.ariaPressed = u.series[i + 1].show;
    };
    return { label: line.label, value, texts: new Map(line.x.map((x, j) => [x, line.text[j]])) };
  });
  return (x) => {
    where.textContent = stops.get(x) ?? "";
    for (const { value, texts } of entries) value.textContent = texts.get(x) ?? "";
    return `${where.textContent}: ${entries.map(({ label, value }) => `${label} ${value.textContent || "no value"}`).join("; ")}`;
  };
}

const moves = { ArrowRight: 1, ArrowLeft: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity };

function addKeys(element, u, spec, show) {
  const spoken = append(element, "div", "chart-spoken");
  spoken.role = "status";
  // As an application it gets the arrow keys, which a screen reader would otherwise keep.
  Object.assign(element, { tabIndex: 0, role: "application", ariaRoleDescription: "chart", ariaDescription: "The left and right arrow keys read its values." });
  const clear = () => u.setCursor({ left: -10, top: -10 }, true, true);
  element.onblur = clear;
  element.onkeydown = (event) => {
    if (event.key === "Escape") clear();
    const move = moves[event.key];
    const visible = u.data[0].filter((x) => x >= u.scales.x.min && x <= u.scales.x.max);
    if (!move || event.altKey || event.ctrlKey || event.metaKey || visible.length === 0) return;
    event.preventDefault();
    const from = visible.indexOf(u.data[0][stopAt(u, spec)]);
    const x = visible[Math.min(Math.max(from + move, 0), visible.length - 1)];
    u.setCursor({ left: u.valToPos(x, "x"), top: 1 }, true, true);
    spoken.textContent = show(x);
  };
}
