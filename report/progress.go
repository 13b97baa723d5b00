package report

import (
	"fmt"
	"io"
	"strings"
	"time"

	"dlxbench/result"
)

// ProgressLines follows a run in plain lines: one for each phase from publishing on,
// and about one a second under load.
type ProgressLines struct {
	out     io.Writer
	prefix  string
	phase   result.Phase
	pending result.Sample // the intervals since the last line
	counted time.Duration // when in this phase a count was last given
	ended   []bool        // for each fault that has been announced
}

// lineSpan is just under a second, so that four quarters that run a little short still make a line.
const lineSpan = 0.9

// NewProgressLines starts every line with label.
func NewProgressLines(out io.Writer, label string) *ProgressLines {
	return &ProgressLines{out: out, prefix: Plain(label) + ": "}
}

// Observe takes the next snapshot. Calls must not overlap.
func (p *ProgressLines) Observe(progress result.Progress) {
	if progress.Done > 0 && progress.Elapsed >= p.counted+time.Second {
		p.counted = progress.Elapsed
		p.print(string(progress.Phase) + ": " + Done(progress))
	}
	// Nothing else is said before the load, so that a broker's refusal is the only line.
	if p.phase == "" && progress.Phase != result.Publishing {
		return
	}
	if progress.Phase != p.phase {
		p.phase, p.pending, p.counted = progress.Phase, result.Sample{}, 0
		line := string(p.phase)
		if progress.Limit > 0 {
			line += " for up to " + Seconds(progress.Limit.Seconds())
		}
		p.print(line)
	}
	if progress.Run != nil {
		p.announce(progress.Run.Faults)
	}
	if progress.Sample == nil {
		return
	}
	if p.pending = p.pending.Join(*progress.Sample); p.pending.Span < lineSpan {
		return
	}
	rate := func(n int64) string { return Rate(float64(n) / p.pending.Span) }
	parts := []string{"published " + rate(p.pending.Published), "goodput " + rate(p.pending.Processed), "poison " + rate(p.pending.Poison)}
	if depths := progress.Sample.Depth; len(depths) > 0 {
		var queued int64
		for _, depth := range depths {
			queued += depth
		}
		parts = append(parts, "queued "+Count(queued))
	}
	if p.pending.Blocked > 0 {
		parts = append(parts, "blocked "+Share(min(1, p.pending.Blocked/p.pending.Span)))
	}
	p.print(fmt.Sprintf("%3.0fs  %s", p.pending.T, strings.Join(parts, "  ")))
	p.pending = result.Sample{}
}

// Done says how far a phase without load has come.
func Done(progress result.Progress) string {
	if progress.Total > 0 {
		return Count(progress.Done) + " of " + Count(progress.Total) + " queues"
	}
	return Count(progress.Done) + " found"
}

// announce relies on faults keeping their places in the list.
func (p *ProgressLines) announce(faults []result.Fault) {
	for i, f := range faults {
		if i == len(p.ended) {
			p.ended = append(p.ended, false)
			p.print(fmt.Sprintf("%3.0fs  %s begins", f.At, Plain(FaultName(f))))
		}
		if f.End != nil && !p.ended[i] {
			p.ended[i] = true
			p.print(fmt.Sprintf("%3.0fs  %s ends after %s", *f.End, Plain(FaultName(f)), Seconds(*f.End-f.At)))
		}
	}
}

func (p *ProgressLines) print(line string) {
	_, _ = fmt.Fprintln(p.out, p.prefix+line) // a run goes on when nobody reads its progress
}
