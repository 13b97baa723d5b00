package page_test

import (
	"bytes"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"golang.org/x/sync/errgroup"

	"dlxbench/internal/broker/brokertest"
	"dlxbench/internal/judge"
	"dlxbench/report/page"
	"dlxbench/result"
	"dlxbench/runner"
	"dlxbench/scenarios"
)

const hostile = `</script><b id="injected">`

const scenario = `
name: '` + hostile + `'
duration: 2s
drain: 3s
queues: {'` + hostile + `': {}}
publishers: {p: {to: '` + hostile + `', rate: 200}}
consumers: {c: {queue: '` + hostile + `', prefetch: 5, work: 1ms, fail: {poison: 10%}}}
variants:
  requeue: {consumers: {c: {strategy: requeue}}}
  '` + hostile + `': {consumers: {c: {strategy: {type: delay, delay: 100ms, retries: 2}}}}
  losing: {queues: {'` + hostile + `': {dead_letter: {exchange: missing}}}}
  healthy: {consumers: {c: {fail: null}}}
  one: {publishers: {p: {messages: 1}}}
`

// played runs every variant on a real broker, and returns the result as read from its file.
func played(t *testing.T) *result.Result {
	file, err := scenarios.Parse("test.yaml", []byte(scenario))
	must(t, err)
	plans, err := file.Plans(scenarios.Options{})
	must(t, err)
	endpoint, err := runner.ParseEndpoint(brokertest.Shared(t).URLs()[0])
	must(t, err)
	r := &result.Result{Format: result.Format, Scenario: file.Name + "\x1b[31m", Command: []string{"dlxbench", "run", hostile}, Runs: make([]*result.Run, len(plans))}
	var runs errgroup.Group
	for i, plan := range plans {
		runs.Go(func() (err error) {
			if r.Runs[i], err = runner.Run(t.Context(), plan, runner.Options{Endpoints: []runner.Endpoint{endpoint}}); err == nil {
				judge.Run(r.Runs[i])
			}
			return err
		})
	}
	must(t, runs.Wait())
	path := filepath.Join(t.TempDir(), "result.json")
	must(t, result.Write(path, r))
	r, err = result.Read(path)
	must(t, err)
	return r
}

func only(r *result.Result, runs ...*result.Run) *result.Result {
	part := *r
	part.Runs = runs
	return &part
}

// undrawn lists the charts whose plot area has no pixel of a line's colour.
const undrawn = `[...document.querySelectorAll(".chart")].filter((element) => {
	const plot = plots.find((p) => p.root.parentElement === element);
	if (!plot || !(plot.scales.x.max > plot.scales.x.min) || !(plot.scales.y.max > plot.scales.y.min)) return true;
	const {left, top, width, height} = plot.bbox, pixels = plot.ctx.getImageData(left, top, width, height + 2).data;
	const rgb = parseInt(plot.series[plot.series.length - 1].stroke().slice(1), 16);
	for (let i = 0; i < pixels.length; i += 4) {
		if (Math.abs(pixels[i] - (rgb >> 16)) + Math.abs(pixels[i+1] - (rgb >> 8 & 255)) + Math.abs(pixels[i+2] - (rgb & 255)) < 60 && pixels[i+3] > 60) return false;
	}
	return true;
}).map((element) => element.ariaLabel)`

const choiceTable = `[...document.querySelectorAll("#choice tbody tr")].map((row) => Object.fromEntries(
	[...row.children].map((cell, i) => [document.querySelectorAll("#choice thead th")[i].textContent, cell.textContent])))`

var quantity = regexp.MustCompile(`(-?[\d,.]+) ?(ms|%)?`)

func parse(text string) float64 {
	match := quantity.FindStringSubmatch(text)
	if match == nil {
		return math.NaN()
	}
	value, _ := strconv.ParseFloat(strings.ReplaceAll(match[1], ",", ""), 64)
	return value * map[string]float64{"": 1, "ms": 0.001, "%": 0.01}[match[2]]
}

func checkFigures(t *testing.T, page tab, r *result.Result) {
	rows := read[[]map[string]string](page, choiceTable)
	if len(rows) != len(r.Runs) {
		t.Fatalf("%d rows for %d runs", len(rows), len(r.Runs))
	}
	for _, run := range r.Runs {
		i := slices.IndexFunc(rows, func(row map[string]string) bool { return row["variant"] == run.Variant })
		if i < 0 || rows[i]["verdict"] != string(run.Verdict) {
			t.Fatalf("%s, %s, is not in %v", run.Variant, run.Verdict, rows)
		}
		want := map[string]float64{
			"goodput": run.Deliveries.Goodput, "good p99 with retries": run.Good.Latency.P99,
			"good not processed": float64(run.Good.NotProcessed()), "lost": float64(run.Messages.Lost),
		}
		for _, delay := range run.Delays {
			want["lateness p99"] = delay.Late.P99
		}
		for column, value := range want {
			if got := parse(rows[i][column]); !(math.Abs(got-value) <= 0.006*math.Abs(value)) {
				t.Errorf("%s of %s reads %q, and the result has %v", column, run.Variant, rows[i][column], value)
			}
		}
	}
}

func TestReportInABrowser(t *testing.T) {
	r, browser := played(t), newBrowser(t)
	sweep := only(r)
	for i, run := range r.Runs[:4] {
		point := *run
		point.Variant, point.Sweep = "v", &result.Sweep{Path: "rate", Value: strconv.Itoa(i)}
		sweep.Runs = append(sweep.Runs, &point)
	}
	nothing := &result.Run{Variant: "nothing"}
	judge.Run(nothing)

	for name, c := range map[string]struct {
		result *result.Result
		charts int // at least
	}{
		"all variants": {r, 12}, "sweep": {sweep, 15}, "no failures": {only(r, r.Runs[3]), 4},
		"one message": {only(r, r.Runs[4]), 2}, "no messages": {only(r, nothing), 0}, "no runs": {only(r), 0},
	} {
		t.Run(name, func(t *testing.T) {
			page := open(browser, t, c.result, 390, true)
			if got := read[int](page, "plots.length"); got < c.charts {
				t.Errorf("%d charts, want at least %d", got, c.charts)
			}
			if empty := read[[]string](page, undrawn); len(empty) > 0 {
				t.Errorf("nothing is drawn in %q", empty)
			}
			if text := read[string](page, "document.body.innerText"); regexp.MustCompile(`NaN|undefined|Inf\b|\x1b`).MatchString(text) {
				t.Errorf("the page reads:\n%s", text)
			}
			if read[bool](page, `!!document.getElementById("injected") || document.documentElement.scrollWidth > innerWidth`) {
				t.Error("a name became markup, or the page is wider than a phone")
			}
		})
	}

	checkLayout(browser, t, r)

	t.Run("figures equal the result's, without JavaScript", func(t *testing.T) {
		page := open(browser, t, r, 1300, false)
		checkFigures(t, page, r)
		lost := strconv.FormatInt(r.Runs[2].Messages.Lost, 10)
		if got := read[string](page, `document.querySelector("svg .loss").textContent`); !strings.Contains(got, "✕ "+lost+" lost") {
			t.Errorf("the diagram marks %q, want %s lost", got, lost)
		}
	})

	t.Run("zooming one time chart zooms the others", func(t *testing.T) {
		page := open(browser, t, r, 1300, true)
		const timed = `plots.filter((p) => p.cursor.sync.key)`
		at := read[[2]float64](page, `((box) => [box.left + box.width / 4, box.top + 20])(`+timed+`[0].over.getBoundingClientRect())`)
		must(t, chromedp.Do(page.ctx,
			chromedp.MouseEvent("mouseMoved", at[0], at[1]), chromedp.MouseEvent("mousePressed", at[0], at[1], chromedp.ButtonLeft),
			chromedp.MouseEvent("mouseMoved", at[0]+60, at[1], chromedp.ButtonLeft), chromedp.MouseEvent("mouseReleased", at[0]+60, at[1], chromedp.ButtonLeft),
			chromedp.Poll[chromedp.Void](timed+`.slice(0, 3).every((p) => p.scales.x.min > 0)`)))
	})

	t.Run("an hour stays under 3 MB", func(t *testing.T) {
		long := only(r)
		for _, run := range r.Runs {
			var series result.Series
			for i := range 3600 * 4 {
				sample := run.Series[i%len(run.Series)]
				sample.T = float64(i+1) / 4
				series.Add(sample)
			}
			hour := *run
			hour.Series = series.Samples
			long.Runs = append(long.Runs, &hour)
		}
		var html bytes.Buffer
		must(t, page.Write(&html, long))
		if html.Len() > 3<<20 {
			t.Errorf("the report has %d bytes", html.Len())
		}
		t.Logf("%d bytes, drawn after %v ms", html.Len(), read[float64](open(browser, t, long, 1300, true), `performance.getEntriesByType("navigation")[0].domContentLoadedEventEnd`))
	})
}
