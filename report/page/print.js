// Lays the page out for paper just before it is printed, and back again afterwards. A browser
// shrinks a page that is wider than the paper, so charts and tables must fit before it looks.
"use strict";

(() => {
  const sheet = document.getElementById("paper");
  let undo = [];

  // A copy of a table with its row headings, and the columns from one up to another. It leaves out the groups that have no figure there.
  function columns(frame, from, to) {
    const copy = frame.cloneNode(true);
    for (const row of copy.querySelectorAll("tr")) {
      if (row.matches(".group, .note")) row.cells[0].colSpan = to - from + 1;
      else [...row.cells].forEach((cell, i) => i > 0 && (i < from || i >= to) && cell.remove());
    }
    for (const group of copy.querySelectorAll("tbody:has(.group)")) {
      if (!group.querySelector("tr:not(.note) td:not(.none)")) group.remove();
    }
    return copy;
  }

  // Every part repeats the row headings, and takes as many columns as fit.
  function split(frame) {
    const room = frame.clientWidth;
    if (frame.scrollWidth <= room) return;
    const widths = [...frame.querySelector("tr").cells].map((cell) => cell.getBoundingClientRect().width);
    for (let from = 1, to; from < widths.length; from = to) {
      let used = widths[0] + widths[from];
      for (to = from + 1; to < widths.length && used + widths[to] <= room; to++) used += widths[to];
      const part = columns(frame, from, to);
      frame.before(part);
      undo.push(() => part.remove());
    }
    frame.hidden = true;
    undo.push(() => (frame.hidden = false));
  }

  addEventListener("beforeprint", () => {
    if (sheet.media === "all") return;
    sheet.media = "all";
    for (const fold of document.querySelectorAll("details:not([open])")) {
      fold.open = true;
      undo.push(() => (fold.open = false));
    }
    document.querySelectorAll(".scroll").forEach(split);
    dispatchEvent(new Event("resize")); // the charts take their new width
  });

  addEventListener("afterprint", () => {
    sheet.media = "print";
    undo.forEach((step) => step());
    undo = [];
    dispatchEvent(new Event("resize"));
  });
})();
