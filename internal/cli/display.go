package cli

import (
	"fmt"
	"os"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"dlxbench/internal/play"
	"dlxbench/report"
	"dlxbench/report/tui"
	"dlxbench/result"
)

const noTUIFlag = "no-tui"

// wantsScreen leaves the terminal alone if output is redirected, perhaps to a pager that needs it.
func wantsScreen(c *cli.Context) bool {
	return !c.Bool(noTUIFlag) && os.Getenv("TERM") != "dumb" &&
		term.IsTerminal(int(os.Stdout.Fd())) && term.IsTerminal(int(os.Stderr.Fd())) && inForeground(os.Stderr)
}

// openScreen draws on stderr until the console is restored.
func openScreen(shutdown *shutdown, outcome *result.Result, runs int) {
	console.open(tui.Options{
		Scenario:  outcome.Scenario,
		TimeScale: outcome.TimeScale,
		Runs:      runs,
		Stop:      shutdown.stop,
		Interrupt: shutdown.interrupt,
	})
}

// showPhase tells the screen, if there is one, of a phase outside any run.
func showPhase(phase result.Phase) {
	if screen := console.current(); screen != nil {
		screen.Observe(result.Progress{Phase: phase})
	}
}

// Follow shows a run on the screen, or in plain lines while there is none, and in the metrics.
func (s *session) Follow(t play.Turn, played int) func(result.Progress) {
	label := t.Label
	if s.total > 1 {
		label = fmt.Sprintf("[%d/%d] %s", played+1, s.total, label)
	}
	lines := report.NewProgressLines(os.Stderr, label)
	if screen := console.current(); screen != nil {
		screen.Begin(t.Heading.Variant, t.Label)
	}
	return func(progress result.Progress) {
		if screen := console.current(); screen != nil {
			screen.Observe(progress)
		} else {
			lines.Observe(progress)
		}
		if s.metrics != nil {
			s.metrics.Observe(t.Heading.Variant, progress)
		}
	}
}

// Finished keeps a judged run on the screen, if there is one.
func (*session) Finished(run *result.Run) {
	if screen := console.current(); screen != nil {
		screen.Finish(run)
	}
}
