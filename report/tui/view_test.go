package tui

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"dlxbench/result"
)

var start = time.Unix(1000, 0)

func flowOf(from string, move result.Move, deadEnd result.DeadEnd, to ...string) result.Flow {
	return result.Flow{Route: result.Route{From: from, Move: move, To: to, DeadEnd: deadEnd}, Count: 100}
}

// busy has one finished variant, and one under way with a loop, a retry and a leak.
func busy(queue string, samples, idleQueues int) *board {
	wait, dead := queue+".retry", queue+".dlq"
	b := newBoard(Options{Scenario: queue, Runs: 2})
	b.begin("dlx", "dlx")
	b.finish(&result.Run{Verdict: result.Pass, Window: 1, Deliveries: result.Deliveries{Goodput: 777}})
	b.begin(queue, queue)
	run := &result.Run{
		Window: 3, Publish: result.Publish{TargetRate: new(1000.0), Rate: 1000},
		Queues: map[string]*result.Queue{
			queue: {Role: result.RoleWork}, wait: {Role: result.RoleWait, Order: 1}, dead: {Role: result.RoleDead, Order: 2, Growth: new(9.5)},
		},
		Consumers: []result.Consumer{{Queue: queue, MaxPoisonAttempts: 50}},
		Delays:    map[string]*result.Delay{wait: {Nominal: &result.Dist{Min: 1, Max: 1}, Actual: &result.Dist{}, Late: &result.Dist{}}},
		Flows: []result.Flow{
			flowOf("shop", result.MovePublish, "", queue), flowOf(queue, result.MoveRequeue, "", queue),
			flowOf(queue, result.MoveReject, result.Unroutable), flowOf(wait, result.MoveExpired, "", queue),
		},
	}
	for i := range idleQueues {
		run.Queues[fmt.Sprint("idle", i)] = &result.Queue{Role: result.RoleWork, Order: -1}
	}
	for i := range samples {
		b.observe(result.Progress{Phase: result.Publishing, Elapsed: 3 * time.Second, Limit: 10 * time.Second, Run: run, Sample: &result.Sample{
			T: float64(i+1) / 4, Span: 0.25, Offered: new(250.0), Processed: 200, Poison: 3000, Flows: []int64{250, 3000, 2},
			Latency: &result.Percentiles{P50: 0.001, P99: 0.004}, Late: map[string]result.Percentiles{wait: {P99: 0.002}},
			Depth: map[string]int64{queue: 42, dead: 7},
		}}, start)
	}
	b.advance(start)
	return b
}

func silent() *board {
	b := newBoard(Options{Scenario: "quiet", Runs: 1, TimeScale: 300})
	b.begin("base", "base")
	b.observe(result.Progress{Phase: result.Draining, Sample: &result.Sample{}, Run: &result.Run{Queues: map[string]*result.Queue{"q": {}}}}, start)
	return b
}

func uncoloured(b *board, width, height int) string {
	return view{b, newTheme(termenv.Ascii, true)}.draw(width, height)
}

func TestEveryPageFillsTheWindowExactly(t *testing.T) {
	for name, b := range map[string]*board{
		"nothing yet": newBoard(Options{}), "no messages": silent(), "one sample": busy("orders", 1, 0),
		"long run": busy("orders", 2000, 0), "many queues": busy("orders", 8, 500), "wide name": busy(strings.Repeat("注文", 60), 8, 0),
	} {
		for _, size := range [][2]int{{80, 24}, {200, 50}, {140, 31}, {60, 21}, {61, 22}, {120, 40}, {20, 5}, {1, 1}} {
			for b.page = range len(pages) {
				frame := view{b, newTheme(termenv.TrueColor, false)}.draw(size[0], size[1])
				lines := strings.Split(frame, "\n")
				misfit := slices.ContainsFunc(lines, func(line string) bool { return ansi.StringWidth(line) != size[0] })
				if misfit || len(lines) != size[1] || strings.Contains(frame, "NaN") || strings.Contains(frame, "Inf") {
					t.Errorf("%s, page %d at %v:\n%s", name, b.page, size, ansi.Strip(frame))
				}
			}
		}
	}
}

func TestOverviewIsCompleteWithoutColour(t *testing.T) {
	for _, size := range [][2]int{{80, 24}, {200, 50}} {
		frame := uncoloured(busy("orders", 12, 0), size[0], size[1])
		for _, want := range []string{
			"run 2 of 2", "publishing", "7s left", "42 deep", "12,000/s", "✗ leak: unroutable", "↺ loop", "↩ back to orders", "goodput 800", "poison 12,000",
			"offered 1,000", "(+9.5/s)", "p99 4 ms", "2 ms past 1 s", "777/s", "pass", "Findings", "q stop",
		} {
			if !strings.Contains(frame, want) {
				t.Errorf("%v lacks %q:\n%s", size, want, frame)
			}
		}
		if strings.Contains(frame, "\x1b") {
			t.Errorf("%v: escape codes in:\n%s", size, frame)
		}
	}
}

func TestFindingsAriseDuringTheRun(t *testing.T) {
	if frame := uncoloured(busy("orders", 12, 0), 200, 50); !strings.Contains(frame, "● orders [fail] poison-loop") {
		t.Errorf("no finding in:\n%s", frame)
	}
}

func TestNamesStayText(t *testing.T) {
	b := busy("a\x1b[2J\n\u202eb", 4, 0)
	b.notice = "\x1b]0;title\a"
	for b.page = range len(pages) {
		frame := uncoloured(b, 200, 50)
		if strings.ContainsAny(frame, "\x1b\a\u202e") || strings.Count(frame, "\n") != 49 || !strings.Contains(frame, `a\x1b[2J\n\u202eb`) {
			t.Errorf("page %d: %q", b.page, frame)
		}
	}
}

func TestFlowKeepsTheBusiestOfManyQueues(t *testing.T) {
	frame := uncoloured(busy("orders", 4, 500), 80, 24)
	if !strings.Contains(frame, "✗ leak: unroutable") || !strings.Contains(frame, "quieter") {
		t.Errorf("want the leaking queue and a count of the rest:\n%s", frame)
	}
}

func TestVariantKeepsItsColour(t *testing.T) {
	b := newBoard(Options{})
	var got []int
	for _, variant := range []string{"a", "b", "a", "c"} {
		b.begin(variant, variant)
		got = append(got, b.current().colour)
	}
	if want := []int{0, 1, 0, 2}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestChartKeepsAPeakAndShadesMarkedSamples(t *testing.T) {
	c := chart{
		curves: []curve{{legend: "n", value: func(s result.Sample) (float64, bool) { return float64(s.Poison), true }}},
		format: func(v float64) string { return fmt.Sprint(v) },
		marked: func(s result.Sample) bool { return s.T > 90 },
	}
	for i := range 100 {
		c.samples = append(c.samples, result.Sample{T: float64(i + 1), Span: 1})
	}
	c.samples[45].Poison = 9
	want := []string{"•n", "        9┤    •    ░", "         │    •    ░", "        0┤••••••••••"}
	if got := c.draw(newTheme(termenv.Ascii, true), 20, 4); !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
}
