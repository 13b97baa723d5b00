package page_test

import (
	"context"
	"fmt"
	"io"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"dlxbench/internal/compare"
	"dlxbench/report/page"
	"dlxbench/result"
)

// manyRuns repeats a result's runs under long names that differ only at the end.
func manyRuns(r *result.Result, n int) *result.Result {
	many := only(r)
	for i := range n {
		run := *r.Runs[i%len(r.Runs)]
		run.Variant = fmt.Sprintf("a-ladder-of-wait-queues-number-%d", i)
		many.Runs = append(many.Runs, &run)
	}
	return many
}

// printableWidth is what the page's margins leave of A4, in CSS pixels.
const printableWidth = 703

// smallText lists the text that is drawn under 12px, which is 9pt. A diagram's shrinks with it.
const smallText = `[...document.querySelectorAll("body *")].filter((e) => {
	if (!e.checkVisibility() || ![...e.childNodes].some((n) => n.nodeType === Node.TEXT_NODE && n.data.trim())) return false;
	return parseFloat(getComputedStyle(e).fontSize) * (e.getScreenCTM?.().a ?? 1) < 11.99;
}).map((e) => e.textContent)`

// pastTheEdge lists what a browser would cut off, or shrink the whole page for.
const pastTheEdge = `[...document.querySelectorAll("th, td, canvas, svg, pre")].filter((e) =>
	e.checkVisibility() && e.getBoundingClientRect().left + Math.max(e.scrollWidth, e.getBoundingClientRect().width) > innerWidth).map((e) => e.tagName + " " + e.textContent)`

// figures lists every figure in sight with its row and column, however the tables are split.
const figures = `[...document.querySelectorAll(".scroll tr:not(.note) td:not(.none)")].filter((e) => e.checkVisibility()).map((e) =>
	[e.parentElement.cells[0], e.closest("table").rows[0].cells[e.cellIndex], e].map((cell) => cell.textContent).join("|")).sort()`

// emptyGroups lists the groups of rows in sight that have nothing but dashes.
const emptyGroups = `[...document.querySelectorAll("tbody:has(.group)")].filter((e) => e.checkVisibility() &&
	[...e.querySelectorAll("tr:not(.note) td")].every((cell) => cell.textContent === "-")).map((e) => e.rows[0].textContent)`

func checkPrint(browser context.Context, t *testing.T, r *result.Result) {
	page := open(browser, t, r, 1600, true)
	onScreen := read[[]string](page, figures)
	read[bool](page, `dispatchEvent(new Event("beforeprint"))`)
	_, err := chromedp.Call(page.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
	must(t, err)
	must(t, chromedp.Do(page.ctx, chromedp.EmulateViewport(printableWidth, 1000)))
	if small := read[[]string](page, smallText); len(small) > 0 {
		t.Errorf("under 9pt: %q", small)
	}
	if cut := read[[]string](page, pastTheEdge); len(cut) > 0 {
		t.Errorf("past the paper's edge: %q", cut)
	}
	if printed := read[[]string](page, figures); len(printed) == 0 || !slices.Equal(printed, onScreen) {
		t.Errorf("the %d figures on paper are not the %d on the screen", len(printed), len(onScreen))
	}
	if empty := read[[]string](page, emptyGroups); len(empty) > 0 {
		t.Errorf("%q have no figure", empty)
	}
	if closed := read[int](page, `document.querySelectorAll("details:not([open])").length`); closed > 0 {
		t.Errorf("%d folds are closed", closed)
	}
	read[bool](page, `dispatchEvent(new Event("afterprint"))`)
	if read[bool](page, `!!document.querySelector("details[open], .scroll[hidden], .scroll + .scroll")`) {
		t.Error("the page stays as it was printed")
	}
}

func checkLayout(browser context.Context, t *testing.T, r *result.Result) {
	many := manyRuns(r, 18)
	t.Run("a few runs on paper", func(t *testing.T) { checkPrint(browser, t, r) })
	t.Run("18 runs on paper", func(t *testing.T) { checkPrint(browser, t, many) })
	t.Run("an audit on paper", func(t *testing.T) {
		audit := manyRuns(r, 10)
		audit.Audit, audit.Runs[0].Faults = &result.Audit{}, []result.Fault{{Do: "consumer-stop", At: 1}}
		checkPrint(browser, t, audit)
	})

	t.Run("the lead table hides no row on a laptop", func(t *testing.T) {
		page := open(browser, t, many, 1280, true)
		must(t, chromedp.Do(page.ctx, chromedp.EmulateViewport(1280, 800)))
		const inSight = `[...document.querySelectorAll("#choice tbody tr")].filter((row) =>
			row.getBoundingClientRect().bottom <= row.closest(".scroll").getBoundingClientRect().bottom).length`
		if got := read[int](page, inSight); got != 18 {
			t.Errorf("%d rows of 18 are in sight", got)
		}
	})

	t.Run("a phone cuts no name, and says that a table scrolls", func(t *testing.T) {
		page := open(browser, t, many, 390, true)
		const cut = `[...document.querySelectorAll(".scroll th")].filter((e) => e.scrollWidth > e.clientWidth + 1).map((e) => e.textContent)`
		if names := read[[]string](page, cut); len(names) > 0 {
			t.Errorf("cut: %q", names)
		}
		must(t, chromedp.Do(page.ctx, chromedp.Poll[chromedp.Void](`document.querySelector("#choice .sideways").checkVisibility()`)))
	})
}

func TestAComparisonPrintsEachDrawingBesideItsFigures(t *testing.T) {
	var sides []result.Named
	for _, name := range []string{"results/last-release", "results/candidate"} {
		run := steadyRun("v", 4)
		run.Deliveries.Amplification, run.Broker.MaxMemory, run.Broker.CPUPerMessage = new(1.04), new(int64(168054784)), new(0.000488)
		sides = append(sides, result.Named{Name: name, Result: &result.Result{Runs: []*result.Run{run}}})
	}
	c, err := compare.Results(sides, nil)
	must(t, err)
	shown := openFile(newBrowser(t), t, written(t, func(w io.Writer) error { return page.WriteComparison(w, c) }), 1280, true)
	read[bool](shown, `dispatchEvent(new Event("beforeprint"))`)
	if parts := read[int](shown, `document.querySelectorAll(".scroll:not([hidden])").length`); parts != 1 {
		t.Errorf("the table is in %d parts", parts)
	}
}
