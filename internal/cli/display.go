package cli

import (
	"fmt"
	"os"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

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

// follow shows a run on the screen, or in plain lines while there is none.
func follow(t turn, played, total int) func(result.Progress) {
	label := t.label
	if total > 1 {
		label = fmt.Sprintf("[%d/%d] %s", played+1, total, label)
	}
	lines := report.NewProgressLines(os.Stderr, label)
	if screen := console.current(); screen != nil {
		screen.Begin(t.heading.Variant, t.label)
	}
	return func(progress result.Progress) {
		if screen := console.current(); screen != nil {
			screen.Observe(progress)
		} else {
			lines.Observe(progress)
		}
	}
}

// showFinished keeps a judged run on the screen, if there is one.
func showFinished(run *result.Run) {
	if screen := console.current(); screen != nil {
		screen.Finish(run)
	}
}
