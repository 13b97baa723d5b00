package cli

import (
	"fmt"
	"os"
	"sync/atomic"

	"dlxbench/internal/play"
	"dlxbench/report"
	"dlxbench/result"
)

// screenTaken is true while a run is on show. The screen has room for one of those that play side by side.
var screenTaken atomic.Bool

// Follow shows a run on the screen, or in plain lines while there is none, and in the metrics.
func (s *session) Follow(t play.Turn, begun int) (show func(result.Progress), finish func(*result.Run)) {
	label := t.Label
	if s.total > 1 {
		label = fmt.Sprintf("[%d/%d] %s", begun+1, s.total, label)
	}
	lines, onShow := report.NewProgressLines(os.Stderr, label), false
	show = func(progress result.Progress) {
		screen := console.current()
		if screen != nil && !onShow && screenTaken.CompareAndSwap(false, true) {
			onShow = true
			screen.Begin(t.Heading.Variant, t.Label)
		}
		if screen != nil && onShow {
			screen.Observe(progress)
		} else if screen == nil && !t.Heading.SideBySide {
			lines.Observe(progress)
		}
		if s.metrics != nil {
			s.metrics.Observe(t.Heading.Candidate(), progress)
		}
	}
	return show, func(run *result.Run) {
		switch screen := console.current(); {
		case screen == nil:
		case onShow:
			screen.Finish(run)
			screenTaken.Store(false)
		case run != nil:
			screen.List(t.Heading.Variant, t.Label, run)
		}
	}
}
