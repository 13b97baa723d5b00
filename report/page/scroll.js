// Says above a table that it goes on to the right, since a phone shows no scroll bar.
"use strict";

(() => {
  const watcher = new ResizeObserver((changes) => {
    for (const { target } of changes) {
      const wide = target.scrollWidth > target.clientWidth;
      target.parentElement.classList.toggle("wide", wide);
      target.tabIndex = wide ? 0 : -1; // so that the arrow keys can scroll it
    }
  });
  document.querySelectorAll(".scroll").forEach((frame) => watcher.observe(frame));
})();
