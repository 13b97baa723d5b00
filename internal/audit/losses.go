package audit

import (
	"slices"

	"dlxbench/internal/judge"
	"dlxbench/result"
)

// losses attributes what a trial lost to its causes, so that to allow one cause excuses no more than it has cost.
type losses struct {
	byCause map[string]result.Gone // by the code of a finding that the run has
	counts  map[string]lossCount   // by the code that reports them without a cause
}

type lossCount struct{ all, explained int64 }

func (c lossCount) allExplained() bool { return c.explained > 0 && c.explained >= c.all }

func attribute(t *trial, run *result.Run) losses {
	byCause := map[string]result.Gone{}
	for cause, gone := range run.Services[0].Losses {
		if cause == result.AckBeforeRepublish && !run.Has(cause) {
			cause = result.AckBeforeDone // an ack before the work is before the republish too, and has one finding
		}
		if run.Has(cause) {
			byCause[cause] = byCause[cause].Plus(gone)
		}
	}
	if slices.Contains(t.finds, result.NotPersistent) && run.Has(result.NotPersistent) {
		byCause[result.NotPersistent] = result.Gone{Lost: lostAtRestart(run)}
	}
	var explained result.Gone
	for _, gone := range byCause {
		explained = explained.Plus(gone)
	}
	return losses{byCause, map[string]lossCount{
		result.MessagesLost:  {run.Messages.Lost, explained.Lost},
		result.GoodDropped:   {run.Good.Dropped + goodToBeDropped(run), explained.GoodDropped},
		result.PoisonDropped: {run.Poison.Dropped, explained.PoisonDropped},
	}}
}

// lostAtRestart counts the lost messages that were last sent to a transient queue, or can have been transient themselves.
func lostAtRestart(run *result.Run) int64 {
	s := &run.Services[0]
	var withQueue, sentOn int64
	for _, loss := range run.Losses {
		switch flow := run.Flows[loss.Flow]; {
		case flow.Move == result.MoveAck || flow.DeadEnd != "": // no queue had them
		case slices.ContainsFunc(flow.To, func(queue string) bool { return slices.Contains(s.TransientQueues, queue) }):
			withQueue += loss.Count
		case flow.Move != result.MovePublish: // the trial's own publishes are persistent
			sentOn += loss.Count
		}
	}
	return withQueue + min(sentOn, s.Republishes.Transient)
}

// goodToBeDropped counts the good messages that good-dropped reports while they still wait.
func goodToBeDropped(run *result.Run) (count int64) {
	for _, d := range run.Doomed {
		if slices.ContainsFunc(run.Findings, func(f result.Finding) bool { return f.Code == result.GoodDropped && f.Queue == d.Queue }) {
			count += d.Good
		}
	}
	return count
}

// explainCheck tells whether a check has failed only for messages that have a cause.
func (l losses) explainCheck(c result.Check) bool {
	code := map[string]string{judge.NothingLost: result.MessagesLost, poisonKept: result.PoisonDropped}[c.Check]
	return c.Verdict == result.Fail && l.counts[code].allExplained()
}
