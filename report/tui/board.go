package tui

import (
	"maps"
	"slices"
	"strings"
	"time"

	"dlxbench/internal/judge"
	"dlxbench/report"
	"dlxbench/result"
)

// recentSamples make the second over which the figures on screen are taken.
const recentSamples = 4

// board is everything that the screen shows.
type board struct {
	Options
	page     int
	notice   string
	variants []string // in order of first appearance, which gives each its colour
	runs     []*entry // the last is the one on show

	phase      result.Phase
	limit      time.Duration
	done       string    // how far a phase without load has come
	began, now time.Time // of the phase
	lastSecond time.Time
}

// entry is a run, finished or under way.
type entry struct {
	label    string
	colour   int
	totals   *result.Run
	findings []result.Finding
	checks   []result.Check
	finished bool
	series   result.Series
	recent   []result.Sample
}

func newBoard(options Options) *board { return &board{Options: options} }

func (b *board) current() *entry {
	if len(b.runs) == 0 {
		return &entry{totals: &result.Run{}}
	}
	return b.runs[len(b.runs)-1]
}

func (b *board) colourOf(variant string) int {
	if !slices.Contains(b.variants, variant) {
		b.variants = append(b.variants, variant)
	}
	return slices.Index(b.variants, variant)
}

func (b *board) begin(variant, label string) {
	b.current().series, b.notice = result.Series{}, "" // only the run on show is charted
	b.runs = append(b.runs, &entry{label: label, colour: b.colourOf(variant), totals: &result.Run{}})
}

func (b *board) observe(progress result.Progress, now time.Time) {
	b.phase, b.limit, b.began, b.now = progress.Phase, progress.Limit, now.Add(-progress.Elapsed), now
	if b.done = ""; progress.Done > 0 {
		b.done = report.Done(progress)
	}
	e := b.current()
	if progress.Run != nil {
		e.totals = progress.Run
	}
	if progress.Sample != nil {
		e.series.Add(*progress.Sample)
		e.recent = append(e.recent[max(0, len(e.recent)-recentSamples+1):], *progress.Sample)
	}
}

func (b *board) finish(run *result.Run) {
	if run == nil {
		b.runs = b.runs[:max(len(b.runs)-1, 0)]
		return
	}
	e := b.current()
	e.totals, e.findings, e.checks, e.finished = run, run.Findings, run.Checks, true
}

// advance moves the clock. Once a second it evaluates checks and findings, and reports that it did.
func (b *board) advance(now time.Time) bool {
	if now.After(b.now) {
		b.now = now
	}
	if now.Sub(b.lastSecond) < time.Second {
		return false
	}
	b.lastSecond = now
	if e := b.current(); !e.finished && len(e.recent) > 0 {
		run := *e.totals
		run.Series = e.series.Samples
		e.findings, e.checks = judge.Findings(&run), judge.Checks(&run)
	}
	return true
}

// lastSecond joins the recent samples, but has the latest depths rather than their peaks.
func (e *entry) lastSecond() (second result.Sample) {
	for _, sample := range e.recent {
		second = second.Join(sample)
		maps.Copy(second.Depth, sample.Depth)
	}
	return second
}

// perSecond is 0 for a sample that spans no time.
func perSecond(count int64, s result.Sample) float64 {
	if s.Span <= 0 {
		return 0
	}
	return float64(count) / s.Span
}

// disturbed tells whether a fault, or a broker that blocks publishers, touched a sample's interval.
func (e *entry) disturbed(s result.Sample) bool {
	return s.Blocked > 0 || slices.ContainsFunc(e.totals.Faults, func(f result.Fault) bool {
		return f.At < s.T && (f.End == nil || *f.End >= s.T-s.Span)
	})
}

// disturbances names what is broken now. A fault that is over at once stays for a second, to be read.
func (e *entry) disturbances() string {
	if e.finished {
		return ""
	}
	var names []string
	now := e.lastSecond().T
	for _, f := range e.totals.Faults {
		if name := report.Plain(report.FaultName(f)); (f.End == nil || now < f.At+1) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if n := len(e.recent); n > 0 && e.recent[n-1].Blocked > 0 {
		names = append(names, "publishers blocked")
	}
	return strings.Join(names, ", ")
}
