package page_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"dlxbench/result"
)

// steadyRun lasts some seconds. Its queue "dead" holds 123,450 messages, and one more each second.
func steadyRun(variant string, seconds int) *result.Run {
	run := &result.Run{
		Variant: variant, Verdict: result.Pass, Complete: true, Window: 4, Elapsed: float64(seconds), Good: &result.Good{},
		Queues: map[string]*result.Queue{"dead": {Role: result.RoleDead, MaxDepth: new(int64(123460))}},
	}
	run.Deliveries.Count = 1
	for t := range int64(seconds) {
		run.Series = append(run.Series, result.Sample{T: float64(t + 1), Span: 1, Processed: 100, Depth: map[string]int64{"dead": 123451 + t}})
	}
	return run
}

func atRate(variant string, rate float64, verdict result.Verdict, parked int64) *result.Run {
	run := steadyRun(variant, 4)
	run.Sweep, run.Verdict = &result.Sweep{Path: "prefetch", Value: fmt.Sprint(rate), Number: &rate}, verdict
	run.Deliveries.Goodput, run.Good.Ledger = rate-1, result.Ledger{Published: 50000, Processed: 50000 - parked, Parked: parked}
	return run
}

func distOf(values ...time.Duration) *result.Dist {
	var recorder result.Recorder
	for _, value := range values {
		recorder.Record(value)
	}
	return recorder.Dist()
}

// shownChart is the first chart of a section that has a title.
type shownChart struct {
	tab
	element string
}

func chartOf(page tab, section, title string) shownChart {
	return shownChart{page, fmt.Sprintf(`document.querySelector('#%s .chart[aria-label=%q]')`, section, title)}
}

func (c shownChart) texts(selector string) []string {
	return read[[]string](c.tab, fmt.Sprintf(`[...%s.querySelectorAll(%q)].map((e) => e.textContent)`, c.element, selector))
}

// reading is the x that the legend shows, and each line's value.
func (c shownChart) reading() string { return strings.Join(c.texts(".at, .value"), "|") }

func (c shownChart) hover(x float64) string {
	at := read[[2]float64](c.tab, fmt.Sprintf(`((e) => {
		e.scrollIntoView({block: "center"});
		const u = plots.find((p) => p.root.parentElement === e), box = u.over.getBoundingClientRect();
		u.syncRect();
		window.moved = new Promise((done) => u.over.addEventListener("mousemove", () => done(true), {once: true}));
		moved.then(() => moved = true);
		return [box.left + Math.min(Math.max(u.valToPos(%v, "x"), 2), box.width - 2), box.top + 20];
	})(%s)`, x, c.element))
	must(c.t, chromedp.Do(c.ctx, chromedp.MouseEvent("mouseMoved", at[0], at[1]), chromedp.Poll[chromedp.Void](`moved === true`)))
	return c.reading()
}

// press returns what a screen reader is told after some keys.
func (c shownChart) press(keys string) string {
	if !read[bool](c.tab, fmt.Sprintf(`(%[1]s.focus(), document.activeElement === %[1]s && %[1]s.tabIndex === 0)`, c.element)) {
		c.t.Fatal("the chart takes no focus")
	}
	must(c.t, chromedp.Do(c.ctx, chromedp.KeyEvent(keys)))
	return c.texts("[role=status]")[0]
}

func wantTexts(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestChartsInABrowser(t *testing.T) {
	browser := newBrowser(t)
	show := func(t *testing.T, width int64, r result.Result) tab { return open(browser, t, &r, width, true) }

	t.Run("attempts that a run never made read 0", func(t *testing.T) {
		dlx, loop := steadyRun("dlx", 4), steadyRun("loop", 4)
		dlx.Attempts = []result.Attempts{{From: 1, To: 1, Messages: 1234567}}
		loop.Attempts = []result.Attempts{{From: 1, To: 1, Messages: 5}, {From: 129, To: 256, Messages: 12}}
		c := chartOf(show(t, 1300, result.Result{Runs: []*result.Run{dlx, loop}}), "poison", "Attempts a message")
		wantTexts(t, []string{c.hover(0), c.hover(1), c.press(kb.Home), c.press(kb.ArrowRight), c.press(kb.ArrowRight)},
			"1|1,234,567|5", "129-1,024|0|12", "1: dlx 1,234,567; loop 5", "129-1,024: dlx 0; loop 12", "129-1,024: dlx 0; loop 12")
	})

	t.Run("a single bar fills its chart", func(t *testing.T) {
		run := steadyRun("sound", 4)
		run.Attempts = []result.Attempts{{From: 1, To: 1, Messages: 300}}
		c := chartOf(show(t, 1300, result.Result{Runs: []*result.Run{run}}), "poison", "Attempts a message")
		wantTexts(t, []string{c.hover(-0.3)}, "1|300")
	})

	t.Run("an axis counts whole messages", func(t *testing.T) {
		run := steadyRun("sound", 4)
		run.Attempts = []result.Attempts{{From: 1, To: 1, Messages: 30}, {From: 2, To: 2, Messages: 1}}
		c := chartOf(show(t, 1300, result.Result{Runs: []*result.Run{run}}), "poison", "Attempts a message")
		wantTexts(t, read[[]string](c.tab, `plots.find((p) => p.root.parentElement === `+c.element+`).axes[1]._values`), "", "1", "10", "100")
	})

	t.Run("a fit, a gap and an ended run have their own value or none", func(t *testing.T) {
		short, long := steadyRun("short", 4), steadyRun("long", 8)
		long.Queues["dead"].Fit, long.Queues["dead"].Growth = &result.Fit{From: 2, To: 6, Depth: 1000}, new(10.0)
		short.Series[2].Depth = nil
		page := show(t, 1300, result.Result{Runs: []*result.Run{short, long}})
		c, linked := chartOf(page, "depths", "dead"), chartOf(page, "poison", "short")
		wantTexts(t, []string{c.hover(1), c.hover(3), linked.reading(), c.hover(7), linked.reading(), c.press(kb.ArrowLeft), c.reading()},
			"1 s|123,451|123,451|", "3 s||123,453|1,010", "3 s|100/s|0/s", "7 s||123,457|", "||",
			"6 s: short no value; long 123,456; long, fitted +10/s 1,040", "6 s||123,456|1,040")
	})

	t.Run("a rate that a variant never tried is blank", func(t *testing.T) {
		c := chartOf(show(t, 1300, result.Result{
			Runs:     []*result.Run{atRate("a", 10000, result.Pass, 0), atRate("a", 20000, result.Fail, 0), atRate("b", 12345, result.Pass, 0)},
			Capacity: []result.Capacity{{Variant: "a", Rate: new(10000.0), FailedAt: new(20000.0)}, {Variant: "b", Rate: new(12345.0)}},
		}), "capacity", "Goodput")
		wantTexts(t, []string{c.hover(12345), c.press(kb.End)}, "12,345/s||12,344/s", "20,000/s: a 19,999/s; b no value")
		wantTexts(t, c.texts(".label"), "a: holds 10,000/s, fails at 20,000/s")
	})

	t.Run("each fault is labelled for its own runs", func(t *testing.T) {
		a, b := steadyRun("a", 8), steadyRun("b", 8)
		pause := result.Fault{Do: "consumer-pause", At: 1, End: new(7.0)}
		a.Faults = []result.Fault{pause, {Do: "broker-restart", At: 1.1, End: new(3.0)}}
		b.Faults = []result.Fault{pause, {Do: "broker-restart", At: 1.1, End: new(5.0)}, {Do: "broker-restart", At: 6, End: new(7.0)}}
		page := show(t, 390, result.Result{Runs: []*result.Run{a, b}})
		c := chartOf(page, "faults", "Goodput")
		wantTexts(t, c.texts(".label"), "consumer-pause", "a: broker-restart", "b: broker-restart", "publishing ends")
		wantTexts(t, read[[]string](page, fmt.Sprintf(`[...%[1]s.querySelectorAll(".track")].map((track) => [...track.children].map((bar) => {
			const u = plots.find((p) => p.root.parentElement === %[1]s);
			return u.posToVal(bar.getBoundingClientRect().right - u.over.getBoundingClientRect().left, "x").toFixed(0);
		}).join())`, c.element)), "7", "3", "5,7", "4")
	})

	t.Run("a sweep marks where each variant holds, and tells its lines apart", func(t *testing.T) {
		var r result.Result
		for rate := range 8 {
			verdict := map[bool]result.Verdict{true: result.Pass, false: result.Fail}[rate < 2]
			r.Runs = append(r.Runs, atRate("a", float64(rate+1), verdict, int64(rate)*1001))
		}
		page := show(t, 390, r)
		c := chartOf(page, "sweep", "Good messages not processed")
		wantTexts(t, append(c.texts(".label"), c.hover(2)), "a: holds up to 2", "3|2,002")
		if got := read[int](page, `new Set([...`+chartOf(page, "depths", "dead").element+`.querySelectorAll(".entry canvas")].map((c) => c.toDataURL())).size`); got != 8 {
			t.Errorf("8 lines have %d different marks", got)
		}
	})

	t.Run("tables have the runs that charts leave out", func(t *testing.T) {
		var r result.Result
		for i := range 10 {
			run := steadyRun(fmt.Sprint("v", i), 4)
			run.Queues["wait"], run.Scaled = &result.Queue{Order: 1}, []result.ScaledTime{{Written: 300, Played: 5}}
			run.Delays = map[string]*result.Delay{"wait": {Nominal: distOf(5 * time.Second), Actual: distOf(5002 * time.Millisecond), Late: distOf(2 * time.Millisecond)}}
			r.Runs = append(r.Runs, run)
		}
		page := shownChart{show(t, 1300, r), "document"}
		if rows, waits, intro := page.texts("#depths tbody th"), page.texts("#delays tbody th"), page.texts("#depths > p")[0]; len(rows) != 10 || len(waits) != 10 || !strings.Contains(intro, "8 of the 10 runs") {
			t.Errorf("dead letters of %q and waits of %q, under %q", rows, waits, intro)
		}
		wantTexts(t, page.texts("#delays tbody tr:first-child td"), "2 ms", "2 ms", "5 s, written as 5m", "5.002 s", "5.002 s", "1")
	})

	t.Run("long names are whole on a phone, and charts fit A4 from a wide window", func(t *testing.T) {
		name := strings.Repeat("orders.retry.", 6)
		r := result.Result{Runs: []*result.Run{steadyRun(name+"1", 4), steadyRun(name+"2", 4)}}
		if cut := read[[]string](show(t, 390, r), `[...document.querySelectorAll(".charts figcaption, .chart .name")]
			.filter((e) => e.scrollWidth > e.clientWidth || e.getBoundingClientRect().right > 390).map((e) => e.textContent)`); len(cut) > 0 {
			t.Errorf("%q are cut", cut)
		}
		page := show(t, 1900, r)
		_, err := chromedp.Call(page.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
		must(t, err)
		// A canvas that is shown narrower than it was drawn has smaller text.
		must(t, chromedp.Do(page.ctx, chromedp.Poll[chromedp.Void](`plots.length > 2 && plots.every((u) =>
			u.width <= 640 && u.ctx.canvas.getBoundingClientRect().width === u.width && u.axes.every((axis) => axis.font[1] >= 12))`)))
	})
}
