package audit

import (
	"fmt"
	"slices"

	"dlxbench/internal/notation"
	"dlxbench/result"
)

func sayHealthy(a *Audit, run *result.Run) string {
	return fmt.Sprintf("%s, at about %s a second", sayGood(a, run), notation.RoundedRate(a.rule.rate))
}

func sayGood(_ *Audit, run *result.Run) string {
	says := fmt.Sprintf("processed %d of %d good messages", run.Good.Processed, run.Good.Published)
	for _, fate := range []struct {
		count int64
		words string
	}{{run.Good.Parked, "parked"}, {run.Good.Dropped, "dropped"}, {run.Good.Lost, "lost"}, {run.Good.Pending, "left waiting"}, {run.Good.Duplicates, "processed twice"}} {
		if fate.count > 0 {
			says += fmt.Sprintf(", %d %s", fate.count, fate.words)
		}
	}
	return says
}

func sayPoison(_ *Audit, run *result.Run) string { return describePoison(run) }

func sayOutage(a *Audit, run *result.Run) string {
	f := run.Faults[0]
	return fmt.Sprintf("in an outage of %s it %s", rough(run.EndOf(f)-f.At), sayGood(a, run))
}

func sayStrikes(a *Audit, run *result.Run) string {
	strikes := run.Services[0].Strikes
	lost := len(slices.DeleteFunc(slices.Clone(strikes), func(s result.Strike) bool { return s.Cause == "" }))
	says := fmt.Sprintf("killed at %s, and lost the message at %d", notation.Counted(int64(len(strikes)), "point"), lost)
	if run.Messages.Duplicates > 0 {
		says += fmt.Sprintf("; %d processed twice", run.Messages.Duplicates)
	}
	if a.weakProof() {
		says += "; only parking was tested, so " + addProof
	}
	return says
}

func sayReturn(a *Audit, run *result.Run) string {
	switch s := run.Services[0]; {
	case s.Away > 0:
		return "it did not come back"
	case s.Exits > 0:
		return "it exited, was started again, and " + sayGood(a, run)
	default:
		return "it came back by itself, and " + sayGood(a, run)
	}
}

func sayRestart(a *Audit, run *result.Run) string {
	if run.Poison.Messages == 0 {
		return sayReturn(a, run)
	}
	return fmt.Sprintf("%d of %d parked messages survived; %s", run.Poison.Parked, run.Poison.Messages, sayReturn(a, run))
}
